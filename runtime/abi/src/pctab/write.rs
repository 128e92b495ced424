//! Builds the records that the parent module reads.

use super::{Frame, OUTERMOST, SCOPE_FIELDS};
use alloc::{collections::BTreeMap, string::String, vec::Vec};

/// Seven bits to a byte, lowest first, as in `encoding/binary`.
pub fn push_varint(bytes: &mut Vec<u8>, mut value: u32) {
    while value >= 0x80 {
        bytes.push(value as u8 | 0x80);
        value >>= 7;
    }
    bytes.push(value as u8);
}

/// The function and file names of one package.
#[derive(Default)]
pub struct StringPool {
    pub bytes: Vec<u8>,
    offsets: BTreeMap<String, u32>,
}

impl StringPool {
    fn intern(&mut self, text: &str) -> u32 {
        if let Some(&offset) = self.offsets.get(text) {
            return offset;
        }
        let offset = self.bytes.len() as u32;
        push_varint(&mut self.bytes, text.len() as u32 + 1);
        self.bytes.extend(text.bytes().map(|byte| if byte == 0 { b'?' } else { byte }).chain([0]));
        self.offsets.insert(text.into(), offset);
        offset
    }
}

struct Row {
    start: u32,
    scope: u32,
    line: u32,
}

/// One function's record in the making.
#[derive(Default)]
pub struct Record {
    /// For each name's offset in the pool, its index in the record.
    names: BTreeMap<u32, u32>,
    scopes: Vec<[u32; SCOPE_FIELDS]>,
    scope_indices: BTreeMap<[u32; SCOPE_FIELDS], u32>,
    nil_checks: Vec<[u32; 2]>,
    rows: Vec<Row>,
}

/// A place in a record that awaits its distance from a name.
pub struct NameField {
    pub offset: u64,
    pub in_pool: u32,
}

impl Record {
    fn name(&mut self, pool: &mut StringPool, text: &str) -> u32 {
        let next = self.names.len() as u32;
        *self.names.entry(pool.intern(text)).or_insert(next)
    }

    /// Says that `frames`, innermost first, run from `start` on. Starts must rise from 0.
    pub fn add_row(&mut self, pool: &mut StringPool, start: u32, frames: &[Frame]) {
        let (mut scope, mut line) = (OUTERMOST, 0);
        for frame in frames.iter().rev() {
            let words = [self.name(pool, frame.function), self.name(pool, frame.file), scope, line];
            scope = *self.scope_indices.entry(words).or_insert_with(|| {
                self.scopes.push(words);
                self.scopes.len() as u32
            });
            line = frame.line;
        }
        if self.rows.last().is_none_or(|last| (last.scope, last.line) != (scope, line)) {
            self.rows.push(Row { start, scope, line });
        }
    }

    pub fn add_nil_check(&mut self, instruction: u32, handler: u32) {
        self.nil_checks.push([instruction, handler]);
    }

    pub fn finish(self, code_size: u32) -> (Vec<u8>, Vec<NameField>) {
        let counts = [self.scopes.len(), self.nil_checks.len(), self.names.len()].map(|count| count as u32);
        let fields = counts.iter().chain(self.scopes.iter().flatten()).chain(self.nil_checks.iter().flatten());
        let is_wide = fields.clone().any(|&field| field > u16::MAX.into());
        let mut bytes = Vec::from((code_size << 1 | u32::from(is_wide)).to_le_bytes());
        fields.for_each(|field| bytes.extend(&field.to_le_bytes()[..if is_wide { 4 } else { 2 }]));

        let field =
            |(&in_pool, &index): (&u32, &u32)| NameField { offset: bytes.len() as u64 + u64::from(index) * 4, in_pool };
        let names: Vec<_> = self.names.iter().map(field).collect();
        bytes.resize(bytes.len() + names.len() * 4, 0);

        let ends = self.rows.iter().skip(1).map(|row| row.start).chain([code_size]);
        let (mut scope, mut line) = (1, 0u32);
        for (row, end) in self.rows.iter().zip(ends) {
            push_varint(&mut bytes, (end - row.start) << 1 | u32::from(row.scope != scope));
            if row.scope != scope {
                push_varint(&mut bytes, row.scope);
            }
            let change = row.line.wrapping_sub(line) as i32;
            push_varint(&mut bytes, ((change << 1) ^ (change >> 31)) as u32);
            (scope, line) = (row.scope, row.line);
        }
        (bytes, names)
    }
}
