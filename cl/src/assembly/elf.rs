//! Writes symbols as an ELF object, each in a section of its own so that the linker can drop it.

use super::symbol::{Kind, Reference, Scope, Symbol, Target, Use};
use object::write::{self, Object, Relocation, SectionId, SymbolId, SymbolSection};
use object::{Architecture, BinaryFormat, Endianness, RelocationFlags, SectionKind, SymbolKind, SymbolScope, elf};

pub fn write(symbols: &[Symbol]) -> write::Result<Vec<u8>> {
    let mut object = Object::new(BinaryFormat::Elf, Architecture::X86_64, Endianness::Little);
    let places: Vec<_> = symbols.iter().map(|symbol| define(&mut object, symbol)).collect();
    for (symbol, &(section, _)) in symbols.iter().zip(&places) {
        for reference in &symbol.references {
            let target = match &reference.target {
                Target::Defined(index) => places[*index].1,
                Target::Named(name) => {
                    object.symbol_id(name.as_bytes()).unwrap_or_else(|| object.add_symbol(undefined(name)))
                }
            };
            object.add_relocation(section, relocation(reference, target))?;
        }
    }
    object.write()
}

fn undefined(name: &str) -> write::Symbol {
    write::Symbol {
        name: name.into(),
        value: 0,
        size: 0,
        kind: SymbolKind::Data,
        scope: SymbolScope::Dynamic,
        weak: false,
        section: SymbolSection::Undefined,
        flags: object::SymbolFlags::None,
    }
}

fn define(object: &mut Object, symbol: &Symbol) -> (SectionId, SymbolId) {
    let is_zero = symbol.bytes.is_empty() && symbol.references.is_empty();
    // `link/layout.ld` knows these names.
    let (name, section_kind) = match symbol.kind {
        Kind::Assembly => (".goassembly", SectionKind::Text),
        Kind::Bridge => (".text", SectionKind::Text),
        Kind::ReadOnly => (".rodata", SectionKind::ReadOnlyData),
        Kind::PlainData if is_zero => (".bss", SectionKind::UninitializedData),
        Kind::PlainData => (".data", SectionKind::Data),
        Kind::PointerData if is_zero => (".bss.goptr.assembly", SectionKind::UninitializedData),
        Kind::PointerData => (".data.goptr.assembly", SectionKind::Data),
    };
    let section = object.add_section(Vec::new(), name.into(), section_kind);
    if section_kind.is_bss() {
        object.append_section_bss(section, symbol.size, symbol.align);
    } else {
        let mut bytes = symbol.bytes.clone();
        bytes.resize(symbol.size as usize, 0);
        object.set_section_data(section, bytes, symbol.align);
    }
    // Symbols are also found by name, and a local one must not answer for another package's.
    let is_local = symbol.scope == Scope::Local;
    let id = object.add_symbol(write::Symbol {
        value: symbol.prefix_bytes,
        size: symbol.size - symbol.prefix_bytes,
        kind: if section_kind == SectionKind::Text { SymbolKind::Text } else { SymbolKind::Data },
        scope: if is_local { SymbolScope::Compilation } else { SymbolScope::Dynamic },
        weak: symbol.scope == Scope::Weak,
        section: SymbolSection::Section(section),
        ..undefined(&if is_local { format!("{}<>", symbol.name) } else { symbol.name.clone() })
    });
    (section, id)
}

fn relocation(reference: &Reference, symbol: SymbolId) -> Relocation {
    let (r_type, addend) = match (reference.usage, reference.size) {
        (Use::Address, 8) => (elf::R_X86_64_64, reference.addend),
        (Use::Address, _) => (elf::R_X86_64_32S, reference.addend),
        // ELF measures from the start of the reference.
        (_, size) => (elf::R_X86_64_PC32, reference.addend - i64::from(size)),
    };
    Relocation { offset: reference.offset, symbol, addend, flags: RelocationFlags::Elf { r_type } }
}
