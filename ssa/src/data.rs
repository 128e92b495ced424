//! The contents of a variable, built in order of address.

use crate::llvm::{Llvm, Val};
use crate::types::Types;
use crate::{Expr, Program};

/// Shorter gaps are spelled out, so that a sparse table does not become a part for each element.
const LONG_GAP_BYTES: u64 = 64;

/// Bytes and addresses for [`crate::Package::init`].
pub struct Data<'p> {
    llvm: Llvm<'p>,
    types: &'p Types,
    parts: Vec<Val<'p>>,
    /// Plain bytes that follow `parts`.
    bytes: Vec<u8>,
    size: u64,
}

impl<'p> Data<'p> {
    pub fn new(program: &'p Program<'p>) -> Self {
        Self { llvm: program.llvm(), types: program.types(), parts: Vec::new(), bytes: Vec::new(), size: 0 }
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    pub fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.bytes.extend(bytes);
        self.size += bytes.len() as u64;
        self
    }

    /// Fills with zeros up to `offset`.
    pub fn skip_to(&mut self, offset: u64) -> &mut Self {
        match offset.checked_sub(self.size).expect("data is written in order of address") {
            gap @ ..LONG_GAP_BYTES => self.bytes(&[0; LONG_GAP_BYTES as usize][..gap as usize]),
            gap => self.part(self.llvm.bytes(gap).zero(), gap),
        }
    }

    /// Adds a constant.
    pub fn value(&mut self, value: &Expr<'p>) -> &mut Self {
        let (start, layout) = (self.size, self.types.layout(value.ty));
        for (scalar, &part) in layout.scalars.iter().flatten().zip(&value.parts) {
            self.skip_to(start + scalar.offset);
            match part.as_int() {
                Some(bits) => self.int(bits, scalar.kind.size()),
                None => self.part(part, scalar.kind.size()),
            };
        }
        self.skip_to(start + layout.size)
    }

    pub(crate) fn int(&mut self, value: u64, size: u64) -> &mut Self {
        self.bytes(&value.to_le_bytes()[..size as usize])
    }

    pub(crate) fn word(&mut self, value: u64) -> &mut Self {
        self.int(value, 8)
    }

    pub(crate) fn address(&mut self, address: Val<'p>) -> &mut Self {
        self.part(address, 8)
    }

    /// The 32-bit distance from `base` to `target`, or zero if there is none.
    pub(crate) fn distance(&mut self, base: Val<'p>, target: impl Into<Option<Val<'p>>>) -> &mut Self {
        match target.into() {
            Some(target) => self.part(self.llvm.distance(base, target), 4),
            None => self.int(0, 4),
        }
    }

    fn part(&mut self, part: Val<'p>, size: u64) -> &mut Self {
        self.flush();
        self.parts.push(part);
        self.size += size;
        self
    }

    fn flush(&mut self) {
        if !self.bytes.is_empty() {
            self.parts.push(self.llvm.string(&std::mem::take(&mut self.bytes)));
        }
    }

    pub(crate) fn parts(&mut self) -> &[Val<'p>] {
        self.flush();
        &self.parts
    }

    pub(crate) fn constant(&mut self) -> Val<'p> {
        let llvm = self.llvm;
        match self.parts() {
            [only] => *only,
            parts => llvm.packed(parts),
        }
    }
}
