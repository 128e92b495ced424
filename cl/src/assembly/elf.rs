//! Writes symbols as an ELF object, each in a section of its own so that the linker can drop it.

use super::symbol::{Kind, Reference, Scope, Symbol, Target, Use};
use llgo_abi::Arch;
use object::write::{self, Object, Relocation, SectionId, SymbolId, SymbolSection};
use object::{Architecture, BinaryFormat, Endianness, RelocationFlags, SectionKind, SymbolKind, SymbolScope, elf};

pub fn write(target: llgo_abi::Target, symbols: &[Symbol]) -> write::Result<Vec<u8>> {
    let arch = target.arch;
    let architecture = if arch == Arch::Amd64 { Architecture::X86_64 } else { Architecture::Aarch64 };
    let mut object = Object::new(BinaryFormat::Elf, architecture, Endianness::Little);
    let places: Vec<_> =
        symbols.iter().map(|symbol| define(&mut object, symbol, target.is_position_independent())).collect();
    for (symbol, &(section, _)) in symbols.iter().zip(&places) {
        for reference in &symbol.references {
            let target = match &reference.target {
                Target::Defined(index) => places[*index].1,
                Target::Named(name) => {
                    object.symbol_id(name.as_bytes()).unwrap_or_else(|| object.add_symbol(undefined(name)))
                }
            };
            for (offset, r_type, addend) in relocations(arch, reference) {
                let flags = RelocationFlags::Elf { r_type };
                object.add_relocation(section, Relocation { offset, symbol: target, addend, flags })?;
            }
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
        scope: if llgo_abi::is_c_symbol(name) { SymbolScope::Dynamic } else { SymbolScope::Linkage },
        weak: false,
        section: SymbolSection::Undefined,
        flags: object::SymbolFlags::None,
    }
}

fn define(object: &mut Object, symbol: &Symbol, can_move: bool) -> (SectionId, SymbolId) {
    let is_zero = symbol.bytes.is_empty() && symbol.references.is_empty();
    // `link/layout.ld` knows these names.
    let (name, section_kind) = match symbol.kind {
        Kind::Assembly => (".goassembly", SectionKind::Text),
        Kind::Bridge => (".text", SectionKind::Text),
        Kind::ReadOnly if can_move && !symbol.references.is_empty() => (".data.rel.ro", SectionKind::Data),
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
        scope: if is_local { SymbolScope::Compilation } else { SymbolScope::Linkage },
        weak: symbol.scope == Scope::Weak,
        section: SymbolSection::Section(section),
        ..undefined(&if is_local { format!("{}<>", symbol.name) } else { symbol.name.clone() })
    });
    (section, id)
}

/// The offset, type and addend of each.
fn relocations(arch: Arch, reference: &Reference) -> Vec<(u64, u32, i64)> {
    let Reference { offset, addend, size, .. } = *reference;
    // On amd64, ELF measures from the start of the reference.
    let from_end = addend - i64::from(size);
    let (r_type, addend) = match (arch, reference.usage, size) {
        (Arch::Amd64, Use::Address, 8) => (elf::R_X86_64_64, addend),
        (Arch::Amd64, Use::Address, _) => (elf::R_X86_64_32S, addend),
        (Arch::Amd64, Use::Call, _) => (elf::R_X86_64_PLT32, from_end),
        (Arch::Amd64, ..) => (elf::R_X86_64_PC32, from_end),
        (Arch::Arm64, Use::Page(bytes), _) => {
            let within_page = match bytes {
                1 => elf::R_AARCH64_ADD_ABS_LO12_NC,
                2 => elf::R_AARCH64_LDST16_ABS_LO12_NC,
                4 => elf::R_AARCH64_LDST32_ABS_LO12_NC,
                _ => elf::R_AARCH64_LDST64_ABS_LO12_NC,
            };
            return vec![(offset, elf::R_AARCH64_ADR_PREL_PG_HI21, addend), (offset + 4, within_page, addend)];
        }
        (Arch::Arm64, Use::Call, _) => (elf::R_AARCH64_CALL26, addend),
        (Arch::Arm64, _, 8) => (elf::R_AARCH64_ABS64, addend),
        (Arch::Arm64, ..) => (elf::R_AARCH64_ABS32, addend),
    };
    vec![(offset, r_type, addend)]
}
