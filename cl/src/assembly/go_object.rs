//! Reads the objects of Go's assembler, whose format `cmd/internal/goobj` describes.
//!
//! The assembler must have run with `-linkshared`, which makes it name every symbol that it refers to.

use super::symbol::{Kind, Position, Reference, Scope, Symbol, Target, Use};
use crate::error::{Error, Result};
use llgo_abi::Arch;
use std::path::Path;

const MAGIC: &[u8] = b"\0go120ld";
/// The magic, a fingerprint and flags come first.
const BLOCK_OFFSETS: usize = 20;

/// The blocks that we read, by their place among the offsets.
#[derive(Clone, Copy)]
enum Block {
    Files = 2,
    /// The four blocks of definitions and the block of undefined symbols follow each other, and so make one array.
    Symbols = 3,
    ShortHashedSymbols = 4,
    HashedSymbols = 5,
    NamedSymbols = 6,
    UndefinedSymbols = 7,
    RelocationIndex = 11,
    AuxiliaryIndex = 12,
    DataIndex = 13,
    Relocations = 14,
    Auxiliaries = 15,
    Data = 16,
}

const STRING_BYTES: usize = 8;
const SYMBOL_BYTES: usize = 21;
const RELOCATION_BYTES: usize = 23;
const AUXILIARY_BYTES: usize = 9;

const STATIC_ABI: u64 = 0xffff;
const DUPLICATES_ALLOWED: u64 = 1;
const LOCAL: u64 = 2;

/// The auxiliary symbols that give a value for each instruction of a function.
#[derive(Clone, Copy)]
enum Table {
    StackDepth = 7,
    File = 8,
    Line = 9,
}

/// gc's linker aligns functions to this, and data to its size up to this. Assembly relies on both.
const DEFAULT_ALIGNMENT: u64 = 32;

/// The symbols that the assembler's output for `source` defines.
pub fn read(arch: Arch, object: &[u8], source: &Path) -> Result<Vec<Symbol>> {
    let start = object.windows(MAGIC.len()).position(|window| window == MAGIC);
    let symbols = start.and_then(|start| Reader { arch, bytes: &object[start..], source }.symbols());
    symbols.unwrap_or_else(|| Err(Error::internal(&source.to_string_lossy(), "cannot read the assembler's output")))
}

/// Its methods give `None` where the object is not in the format.
struct Reader<'a> {
    arch: Arch,
    bytes: &'a [u8],
    source: &'a Path,
}

impl Reader<'_> {
    fn number(&self, at: usize, size: usize) -> Option<u64> {
        Some(self.bytes.get(at..at + size)?.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte)))
    }

    fn index(&self, at: usize) -> Option<usize> {
        Some(self.number(at, 4)? as usize)
    }

    fn string(&self, at: usize) -> Option<String> {
        Some(String::from_utf8_lossy(self.bytes.get(self.index(at + 4)?..)?.get(..self.index(at)?)?).into_owned())
    }

    fn start(&self, block: Block) -> Option<usize> {
        self.index(BLOCK_OFFSETS + 4 * block as usize)
    }

    fn symbols_before(&self, block: Block) -> Option<usize> {
        Some(self.start(block)?.checked_sub(self.start(Block::Symbols)?)? / SYMBOL_BYTES)
    }

    fn header(&self, symbol: usize) -> Option<usize> {
        Some(self.start(Block::Symbols)? + symbol * SYMBOL_BYTES)
    }

    /// Where the symbol's share of a block lies.
    fn share(&self, symbol: usize, index: Block, block: Block, unit: usize) -> Option<std::ops::Range<usize>> {
        let (bounds, start) = (self.start(index)? + 4 * symbol, self.start(block)?);
        Some(start + self.index(bounds)? * unit..start + self.index(bounds + 4)? * unit)
    }

    fn data(&self, symbol: usize) -> Option<&[u8]> {
        self.bytes.get(self.share(symbol, Block::DataIndex, Block::Data, 1)?)
    }

    /// The symbol that a pair of a numbering and an index stands for.
    fn referent(&self, at: usize) -> Option<usize> {
        let numbering = match i32::MAX as u64 - self.number(at, 4)?.min(i32::MAX as u64) {
            0 => Block::NamedSymbols,
            1 => Block::ShortHashedSymbols,
            2 => Block::HashedSymbols,
            4 => Block::Symbols,
            _ => return None,
        };
        Some(self.symbols_before(numbering)? + self.index(at + 4)?)
    }

    /// Pairs of an offset, and the value that holds up to there.
    fn table(&self, symbol: usize, table: Table) -> Option<Vec<(u64, i64)>> {
        let auxiliaries = self.share(symbol, Block::AuxiliaryIndex, Block::Auxiliaries, AUXILIARY_BYTES)?;
        let found = auxiliaries.step_by(AUXILIARY_BYTES).find(|&at| self.number(at, 1) == Some(table as u64));
        let Some(at) = found else { return Some(Vec::new()) };
        let varints = self.data(self.referent(at + 1)?)?.split_inclusive(|byte| byte & 0x80 == 0);
        let numbers: Vec<u64> =
            varints.map(|bytes| bytes.iter().rev().fold(0, |sum, byte| sum << 7 | u64::from(byte & 0x7f))).collect();
        let rows = numbers.as_chunks().0.iter().scan((0, -1), |(end, value), &[zigzag, length]| {
            *value += (zigzag >> 1) as i64 ^ -((zigzag & 1) as i64);
            *end += if self.arch == Arch::Arm64 { 4 * length } else { length };
            Some((*end, *value))
        });
        Some(rows.collect())
    }

    fn symbols(&self) -> Option<Result<Vec<Symbol>>> {
        let defined = self.symbols_before(Block::UndefinedSymbols)?;
        (0..defined).map(|index| self.symbol(index, defined)).collect()
    }

    fn symbol(&self, index: usize, defined: usize) -> Option<Result<Symbol>> {
        let header = self.header(index)?;
        let (name, abi, flags) = (self.string(header)?, self.number(header + 8, 2)?, self.number(header + 11, 1)?);
        let (size, align) = (self.number(header + 13, 4)?, self.number(header + 17, 4)?);
        let (files, lines) = (self.table(index, Table::File)?, self.table(index, Table::Line)?);
        let position_at = |offset: u64| {
            let value = |rows: &[(u64, i64)]| Some(rows.get(rows.partition_point(|row| row.0 <= offset))?.1);
            let in_code = value(&files).zip(value(&lines)).and_then(|(file, line)| {
                let file = self.string(self.start(Block::Files)? + usize::try_from(file).ok()? * STRING_BYTES)?;
                Some(format!("{file}:{line}"))
            });
            Position(in_code.unwrap_or_else(|| self.source.display().to_string()))
        };
        let refuse =
            |offset, what: &str| Some(Err(position_at(offset).error(format!("llgo-rs does not support {what}"))));

        // The numbers are those of `objabi.SymKind` and `objabi.RelocType`.
        let kind = match self.number(header + 10, 1)? {
            1 | 2 => Kind::Assembly,
            3 | 4 => Kind::ReadOnly,
            5 | 6 | 10 => Kind::PlainData,
            7..=9 => Kind::PointerData,
            11 => return refuse(0, &format!("thread-local variables, such as {name}")),
            // Debugging information, to which no code refers.
            _ => return Some(Ok(Symbol { align: 1, ..Symbol::default() })),
        };
        if !matches!(abi, 0 | STATIC_ABI) {
            return refuse(0, "assembly that uses ABIInternal");
        }
        let mut references = Vec::new();
        for at in
            self.share(index, Block::RelocationIndex, Block::Relocations, RELOCATION_BYTES)?.step_by(RELOCATION_BYTES)
        {
            let (offset, size) = (self.number(at, 4)?, self.number(at + 4, 1)? as u8);
            let usage = match (self.number(at + 5, 2)?, size) {
                // A note for gc's linker.
                (_, 0) => continue,
                (1, 4 | 8) => Use::Address,
                (7 | 9, 4) => Use::Call,
                (3, 8) => Use::Page(1),
                (number @ 37..=40, 8) => Use::Page(1 << (number - 37)),
                (14, 4) => Use::Distance,
                (15, 4) => Use::Goroutine,
                (number, _) => return refuse(offset, &format!("relocations of type {number} and size {size}")),
            };
            let target = match self.referent(at + 15) {
                Some(symbol) if symbol < defined => Target::Defined(symbol),
                Some(symbol) => Target::Named(self.string(self.header(symbol)?)?),
                None if usage == Use::Goroutine => Target::Named(String::new()),
                None => return refuse(offset, "references to absolute addresses"),
            };
            let addend = self.number(at + 7, 8)? as i64;
            references.push(Reference { offset, size, usage, target, addend, position: position_at(offset) });
        }

        let scope = match flags {
            _ if abi == STATIC_ABI || flags & LOCAL != 0 || name.is_empty() => Scope::Local,
            _ if flags & DUPLICATES_ALLOWED != 0 => Scope::Weak,
            _ => Scope::Global,
        };
        let natural_align =
            if kind == Kind::Assembly { DEFAULT_ALIGNMENT } else { 1 << size.clamp(1, DEFAULT_ALIGNMENT).ilog2() };
        let deepest = self.table(index, Table::StackDepth)?.iter().map(|&(_, depth)| depth.max(0) as u64).max();
        Some(Ok(Symbol {
            name,
            scope,
            kind,
            size,
            align: natural_align.max(align.next_power_of_two()),
            bytes: self.data(index)?.to_vec(),
            prefix_bytes: 0,
            references,
            frame_bytes: deepest.map_or(0, |depth| depth + if self.arch == Arch::Arm64 { 16 } else { 8 }),
            position: position_at(0),
        }))
    }
}
