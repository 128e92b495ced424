//! The memory of variables and allocations, as far as it is known before the program runs.

use llgo_ssa::ir::{Datum, GlobalId};
use std::collections::BTreeMap;
use std::ops::Range;

/// A known value: its pieces that are not zero, each with its offset and size.
pub type Pieces = Vec<(u64, u64, Datum)>;

#[derive(Clone, Copy)]
pub struct Address {
    pub global: GlobalId,
    pub offset: u64,
}

impl Address {
    pub fn plus(self, bytes: u64) -> Self {
        Self { offset: self.offset + bytes, ..self }
    }
}

/// One variable or allocation.
#[derive(Default)]
pub struct Object {
    /// By offset, each with its size. `None` stands for bytes that are written at run time.
    pieces: BTreeMap<u64, (u64, Option<Datum>)>,
    /// Code that is left to run may have read it or written to it.
    exposed: bool,
}

impl Object {
    /// The offsets of the pieces inside `range`, unless one of them is unknown or sticks out.
    fn inside(&self, range: &Range<u64>) -> Option<Vec<u64>> {
        let before = self.pieces.range(..range.start).next_back();
        if before.is_some_and(|(offset, (size, _))| offset + size > range.start) {
            return None;
        }
        let is_whole = |(&offset, (size, datum)): (&u64, &(u64, Option<Datum>))| {
            (datum.is_some() && offset + size <= range.end).then_some(offset)
        };
        self.pieces.range(range.clone()).map(is_whole).collect()
    }

    pub fn read(&self, start: u64, size: u64) -> Option<Pieces> {
        let piece = |offset: u64| {
            let (size, datum) = &self.pieces[&offset];
            Some((offset - start, *size, datum.clone()?))
        };
        self.inside(&(start..start + size)).filter(|_| !self.exposed)?.into_iter().map(piece).collect()
    }

    /// Returns false, with nothing changed, if the write has to wait until run time.
    pub fn write(&mut self, start: u64, size: u64, value: &Pieces) -> bool {
        let Some(old) = self.inside(&(start..start + size)).filter(|_| !self.exposed) else { return false };
        old.iter().for_each(|offset| _ = self.pieces.remove(offset));
        self.pieces.extend(value.iter().map(|(offset, size, datum)| (start + offset, (*size, Some(datum.clone())))));
        true
    }

    /// Settles its first contents, and leaves all further reads and writes to run time.
    pub fn give_up(&mut self) {
        self.exposed = true;
    }

    /// Notes a write that is certain to happen at run time.
    pub fn write_later(&mut self, start: u64, size: u64) {
        if !self.write(start, size, &Pieces::new()) {
            self.give_up();
        } else if size > 0 {
            self.pieces.insert(start, (size, None));
        }
    }

    pub fn into_data(self) -> Vec<(u64, Datum)> {
        self.pieces.into_iter().filter_map(|(offset, (_, datum))| Some((offset, datum?))).collect()
    }
}
