//! Adds to a link the object that takes the place of what the program cannot use.

use super::{Job, prune};
use crate::{Result, build::Objects, cache::Digest};
use std::{fs, path::PathBuf};

impl Job<'_> {
    /// `compiled` are the keys of all the objects that were compiled from Go, and `assembled` are the others.
    pub fn stand_ins(&self, compiled: &[Digest], assembled: &[PathBuf]) -> Result<PathBuf> {
        let write = || -> prune::Result<_> {
            let (session, mut program) = (self.session(), prune::Program::default());
            for &key in compiled {
                program.add_package(&fs::read(Objects::at(&session.cache, key).tables.path())?)?;
            }
            assembled.iter().try_for_each(|object| program.add_foreign(&fs::read(object)?))?;
            program.add_foreign(session.port.runtime_archive.bytes)?;
            self.exports().for_each(|symbol| program.add_root(symbol.as_bytes()));
            program.stand_ins()
        };
        self.write_scratch("unused.o", &write().map_err(|error| self.failure(error))?)
    }
}
