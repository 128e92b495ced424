//! Builds the records that the parent module reads.

use super::{Frame, OUTERMOST, SCOPE_WORDS};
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
        push_varint(&mut self.bytes, text.len() as u32);
        self.bytes.extend(text.as_bytes());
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
    scopes: Vec<[u32; SCOPE_WORDS]>,
    scope_indices: BTreeMap<[u32; SCOPE_WORDS], u32>,
    nil_checks: Vec<[u32; 2]>,
    rows: Vec<Row>,
}

impl Record {
    /// Says that `frames`, innermost first, run from `start` on. Starts must rise from 0.
    pub fn add_row(&mut self, pool: &mut StringPool, start: u32, frames: &[Frame]) {
        let (mut scope, mut line) = (OUTERMOST, 0);
        for frame in frames.iter().rev() {
            let words = [pool.intern(frame.function), pool.intern(frame.file), scope, line];
            scope = *self.scope_indices.entry(words).or_insert_with(|| {
                self.scopes.push(words);
                self.scopes.len() as u32 - 1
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

    /// The record, to be aligned to 4. Its first word awaits the distance to the string pool.
    pub fn finish(self, code_size: u32) -> Vec<u8> {
        let header = [0, code_size, self.scopes.len() as u32, self.nil_checks.len() as u32];
        let words = header.iter().chain(self.scopes.iter().flatten()).chain(self.nil_checks.iter().flatten());
        let mut bytes: Vec<u8> = words.flat_map(|word| word.to_le_bytes()).collect();
        let ends = self.rows.iter().skip(1).map(|row| row.start).chain([code_size]);
        let mut line = 0u32;
        for (row, end) in self.rows.iter().zip(ends) {
            let change = row.line.wrapping_sub(line) as i32;
            for value in [end - row.start, row.scope, ((change << 1) ^ (change >> 31)) as u32] {
                push_varint(&mut bytes, value);
            }
            line = row.line;
        }
        bytes
    }
}
