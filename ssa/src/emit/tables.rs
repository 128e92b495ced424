//! Turns an object's DWARF line tables and fault map into the records of [`llgo_abi::pctab`].
//!
//! Each function has a section of its own, and no address yet. Here a code address is the
//! section's index in the upper half, and the offset in the lower.

use super::Error;
use crate::references::{self, References};
use addr2line::gimli;
use llgo_abi::pctab::Frame;
use llgo_abi::pctab::write::{NameField, Record, StringPool};
use object::write::{Relocation, StandardSegment, Symbol, SymbolSection};
use object::{Object, ObjectSection, ObjectSymbol, RelocationTarget, SectionKind, SymbolKind};
use rustc_hash::FxHashMap;

type Lines<'a> = addr2line::Context<gimli::EndianSlice<'a, gimli::LittleEndian>>;

fn address_of(file: &object::File, symbol: &object::Symbol) -> Result<u64, Error> {
    let Some(index) = symbol.section_index() else { return Ok(0) };
    let is_code = file.section_by_index(index)?.kind() == SectionKind::Text;
    Ok(symbol.address() + if is_code { (index.0 as u64) << 32 } else { 0 })
}

/// The contents of a section with its relocations applied, or nothing if it is absent.
fn relocated(file: &object::File, name: &str) -> Result<Vec<u8>, Error> {
    let Some(section) = file.section_by_name(name) else { return Ok(Vec::new()) };
    let mut bytes = section.data()?.to_vec();
    for (offset, relocation) in section.relocations() {
        let RelocationTarget::Symbol(symbol) = relocation.target() else { continue };
        let value = address_of(file, &file.symbol_by_index(symbol)?)?.wrapping_add_signed(relocation.addend());
        let size = usize::from(relocation.size() / 8);
        bytes[offset as usize..][..size].copy_from_slice(&value.to_le_bytes()[..size]);
    }
    Ok(bytes)
}

/// For each function's address, the offsets of its folded nil checks and of their handlers.
fn nil_checks(fault_map: &[u8]) -> FxHashMap<u64, Vec<[u32; 2]>> {
    let (words, _) = fault_map.as_chunks();
    let words: Vec<u32> = words.iter().map(|&word| u32::from_le_bytes(word)).collect();
    let mut checks = FxHashMap::default();
    let mut rest = words.get(2..).unwrap_or_default();
    while let [low, high, count, _, tail @ ..] = rest {
        let faults;
        (faults, rest) = tail.split_at(*count as usize * 3);
        checks.insert(
            u64::from(*high) << 32 | u64::from(*low),
            faults.chunks(3).map(|fault| [fault[1], fault[2]]).collect(),
        );
    }
    checks
}

fn add_lines(lines: &Lines, pool: &mut StringPool, record: &mut Record, entry: u64, size: u64) -> Result<(), Error> {
    let mut is_first = true;
    // Code without a line counts towards the line before it.
    for (address, _, _) in lines.find_location_range(entry, entry + size)?.filter(|(_, _, at)| at.line.is_some()) {
        let mut calls = lines.find_frames(address.max(entry)).skip_all_loads()?;
        let mut frames = Vec::new();
        while let Some(call) = calls.next()? {
            let function = call.function.map_or(Ok(""), |function| function.name.to_string())?;
            let function = function.split_once(crate::ir::COROUTINE_MARK).map_or(function, |(name, _)| name);
            let (file, line) = call.location.map_or((None, None), |at| (at.file, at.line));
            frames.push(Frame { function, file: file.unwrap_or("?"), line: line.unwrap_or(0) });
        }
        record.add_row(pool, if std::mem::take(&mut is_first) { 0 } else { (address - entry) as u32 }, &frames);
    }
    if is_first {
        record.add_row(pool, 0, &[Frame { function: "?", file: llgo_abi::WRAPPER_FILE, line: 1 }]);
    }
    Ok(())
}

/// An object with a record for each pair of a function's symbol and its record's.
pub fn derive(code: &[u8], functions: &[(String, String)], references: &References) -> Result<Vec<u8>, Error> {
    let file = object::File::parse(code)?;
    let sections = gimli::DwarfSections::load(|id| relocated(&file, id.name()))?;
    let lines = Lines::from_dwarf(sections.borrow(|bytes| gimli::EndianSlice::new(bytes, gimli::LittleEndian)))?;
    let nil_checks = nil_checks(&relocated(&file, ".llvm_faultmaps")?);
    let defined = file.symbols().filter(|symbol| symbol.kind() == SymbolKind::Text);
    let symbols: FxHashMap<_, _> = defined.map(|symbol| Ok((symbol.name()?, symbol))).collect::<Result<_, Error>>()?;

    let mut out = object::write::Object::new(file.format(), file.architecture(), file.endianness());
    let segment = out.segment_name(StandardSegment::Data).to_vec();
    let new_section =
        |out: &mut object::write::Object, name: &str, kind| out.add_section(segment.clone(), name.into(), kind);
    let graph_section = new_section(&mut out, references::SECTION, SectionKind::Other);
    out.set_section_data(graph_section, crate::ir::codec::encode(references), 1);
    out.section_mut(graph_section).flags = object::SectionFlags::Elf { sh_flags: object::elf::SHF_EXCLUDE.into() };
    let pool_section = new_section(&mut out, ".rodata.str1.1", SectionKind::ReadOnlyString);
    let pool_symbol = out.section_symbol(pool_section);
    let mut pool = StringPool::default();
    for (function, record_name) in functions {
        let symbol = &symbols[function.as_str()];
        let (entry, mut record) = (address_of(&file, symbol)?, Record::default());
        add_lines(&lines, &mut pool, &mut record, entry, symbol.size())?;
        for &[instruction, handler] in nil_checks.get(&entry).into_iter().flatten() {
            record.add_nil_check(instruction, handler);
        }
        let section = new_section(&mut out, ".rodata", SectionKind::ReadOnlyData);
        let (bytes, names) = record.finish(symbol.size() as u32);
        out.set_section_data(section, bytes, 1);
        let flags = object::RelocationFlags::Generic {
            kind: object::RelocationKind::Relative,
            encoding: object::RelocationEncoding::Generic,
            size: 32,
        };
        for NameField { offset, in_pool } in names {
            out.add_relocation(section, Relocation { offset, symbol: pool_symbol, addend: in_pool.into(), flags })?;
        }
        out.add_symbol(Symbol {
            name: record_name.clone().into(),
            value: 0,
            size: 0,
            kind: SymbolKind::Data,
            scope: object::SymbolScope::Linkage,
            weak: false,
            section: SymbolSection::Section(section),
            flags: object::SymbolFlags::None,
        });
    }
    out.set_section_data(pool_section, pool.bytes, 1);
    Ok(out.write()?)
}
