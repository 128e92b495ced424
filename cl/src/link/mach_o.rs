//! Turns the object that `merged.ld` describes into Mach-O. The code stays as it is.

use object::write::{self, Mangling, SectionId, SymbolId, SymbolSection};
use object::{Architecture, Object, ObjectSection, ObjectSymbol, RelocationFlags, RelocationTarget};
use object::{SectionIndex, SectionKind, SymbolIndex, SymbolKind, SymbolScope, elf::*, macho::*};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The oldest release that Go 1.26 runs on.
pub const MAC_OS: u32 = 12;

/// ELF's name, and Mach-O's segment and name. Nothing else is kept.
const SECTIONS: [(&str, &str, &str, SectionKind); 8] = [
    (".text", "__TEXT", "__text", SectionKind::Text),
    (".rodata", "__TEXT", "__const", SectionKind::ReadOnlyData),
    ("go_functab", "__TEXT", "__go_functab", SectionKind::ReadOnlyData),
    ("go_typelinks", "__TEXT", "__go_typelinks", SectionKind::ReadOnlyData),
    (".data.rel.ro", "__DATA_CONST", "__const", SectionKind::ReadOnlyDataWithRel),
    (".init_array", "__DATA", "__mod_init_func", SectionKind::Data),
    (".data", "__DATA", "__data", SectionKind::Data),
    (".bss", "__DATA", "__bss", SectionKind::UninitializedData),
];

/// How Mach-O says what an ELF relocation does.
enum Form {
    Pointer,
    /// Four bytes of data.
    Distance,
    /// Its type, and whether that counts from the instruction.
    Instruction(u8, bool),
}

fn form(architecture: Architecture, r_type: u32) -> Option<Form> {
    Some(match (architecture, r_type) {
        (Architecture::X86_64, R_X86_64_64) | (Architecture::Aarch64, R_AARCH64_ABS64) => Form::Pointer,
        (Architecture::X86_64, R_X86_64_PC32) => Form::Instruction(X86_64_RELOC_SIGNED, true),
        (Architecture::X86_64, R_X86_64_PLT32) => Form::Instruction(X86_64_RELOC_BRANCH, true),
        (Architecture::X86_64, R_X86_64_GOTPCREL | R_X86_64_GOTPCRELX | R_X86_64_REX_GOTPCRELX) => {
            Form::Instruction(X86_64_RELOC_GOT, true)
        }
        (Architecture::X86_64, _) => return None,
        (_, R_AARCH64_PREL32) => Form::Distance,
        (_, R_AARCH64_CALL26 | R_AARCH64_JUMP26) => Form::Instruction(ARM64_RELOC_BRANCH26, true),
        (_, R_AARCH64_ADR_PREL_PG_HI21) => Form::Instruction(ARM64_RELOC_PAGE21, true),
        (_, R_AARCH64_ADR_GOT_PAGE) => Form::Instruction(ARM64_RELOC_GOT_LOAD_PAGE21, true),
        (_, R_AARCH64_LD64_GOT_LO12_NC) => Form::Instruction(ARM64_RELOC_GOT_LOAD_PAGEOFF12, false),
        (
            _,
            R_AARCH64_ADD_ABS_LO12_NC
            | R_AARCH64_LDST8_ABS_LO12_NC
            | R_AARCH64_LDST16_ABS_LO12_NC
            | R_AARCH64_LDST32_ABS_LO12_NC
            | R_AARCH64_LDST64_ABS_LO12_NC
            | R_AARCH64_LDST128_ABS_LO12_NC,
        ) => Form::Instruction(ARM64_RELOC_PAGEOFF12, false),
        _ => return None,
    })
}

struct Converter<'a> {
    input: &'a object::File<'a>,
    output: write::Object<'static>,
    sections: FxHashMap<SectionIndex, SectionId>,
    symbols: FxHashMap<SymbolIndex, SymbolId>,
    labels: FxHashMap<(SectionId, u64), SymbolId>,
    undefined: BTreeSet<String>,
}

/// Also returns the names that the code uses and does not define. `scope` says who may see one that it defines.
pub fn convert(elf: &[u8], scope: impl Fn(&str) -> SymbolScope) -> Result<(Vec<u8>, BTreeSet<String>)> {
    let input = &object::File::parse(elf)?;
    let mut output = write::Object::new(object::BinaryFormat::MachO, input.architecture(), input.endianness());
    output.set_mangling(Mangling::None);
    let mut version = write::MachOBuildVersion::default();
    (version.platform, version.minos, version.sdk) = (PLATFORM_MACOS, MAC_OS << 16, MAC_OS << 16);
    output.set_macho_build_version(version);
    let (sections, symbols, labels, undefined) = Default::default();
    let mut converter = Converter { input, output, sections, symbols, labels, undefined };
    converter.copy_sections()?;
    for symbol in input.symbols().filter(|symbol| symbol.kind() != SymbolKind::Section) {
        let (name, section) =
            (symbol.name()?, symbol.section_index().and_then(|index| converter.sections.get(&index).copied()));
        // The rest are the assembler's own marks.
        if let Some(section) = section.filter(|_| !name.is_empty() && !name.starts_with(['$', '.'])) {
            let scope =
                if symbol.is_local() && !name.starts_with("go:") { SymbolScope::Compilation } else { scope(name) };
            let id = converter.add_symbol(format!("_{name}"), SymbolSection::Section(section), symbol.address(), scope);
            converter.output.symbol_mut(id).weak = symbol.is_weak() && scope == SymbolScope::Linkage;
            converter.symbols.insert(symbol.index(), id);
        }
    }
    input.sections().try_for_each(|section| converter.copy_relocations(&section))?;
    Ok((converter.output.write()?, converter.undefined))
}

impl Converter<'_> {
    fn copy_sections(&mut self) -> Result<()> {
        for (elf_name, segment, name, kind) in SECTIONS {
            let Some(section) = self.input.section_by_name(elf_name) else { continue };
            let id = self.output.add_section(segment.into(), name.into(), kind);
            if kind.is_bss() {
                self.output.append_section_bss(id, section.size(), section.align());
            } else {
                self.output.set_section_data(id, section.data()?.to_vec(), section.align());
            }
            if elf_name == ".init_array" {
                self.output.section_mut(id).flags = object::SectionFlags::MachO { flags: S_MOD_INIT_FUNC_POINTERS };
            }
            self.sections.insert(section.index(), id);
        }
        Ok(())
    }

    fn add_symbol(&mut self, name: String, section: SymbolSection, value: u64, scope: SymbolScope) -> SymbolId {
        let (kind, flags) = (SymbolKind::Data, object::SymbolFlags::None);
        self.output.add_symbol(write::Symbol {
            name: name.into(),
            value,
            size: 0,
            kind,
            scope,
            weak: false,
            section,
            flags,
        })
    }

    /// Linkers leave such a name out of their output.
    fn label(&mut self, section: SectionId, offset: u64) -> SymbolId {
        self.labels.get(&(section, offset)).copied().unwrap_or_else(|| {
            let label = self.add_symbol(
                format!("ltmp{}", self.labels.len()),
                SymbolSection::Section(section),
                offset,
                SymbolScope::Compilation,
            );
            *self.labels.entry((section, offset)).or_insert(label)
        })
    }

    /// A symbol and an addend. An arm64 instruction has little room for one, so it gets `exact` places.
    fn target(&mut self, index: SymbolIndex, addend: i64, exact: bool) -> Result<(SymbolId, i64)> {
        let symbol = self.input.symbol_by_index(index)?;
        if let Some(&id) = self.symbols.get(&index).filter(|_| addend == 0 || !exact || symbol.is_undefined()) {
            return Ok((id, addend));
        } else if symbol.is_undefined() {
            self.undefined.insert(symbol.name()?.to_owned());
            let id = self.add_symbol(format!("_{}", symbol.name()?), SymbolSection::Undefined, 0, SymbolScope::Dynamic);
            return Ok((*self.symbols.entry(index).or_insert(id), addend));
        }
        let section = *symbol
            .section_index()
            .and_then(|index| self.sections.get(&index))
            .ok_or("code refers to an unknown section")?;
        let offset = symbol.address() as i64 + addend;
        Ok(if exact { (self.label(section, offset as u64), 0) } else { (self.label(section, 0), offset) })
    }

    fn copy_relocations(&mut self, section: &object::Section) -> Result<()> {
        let Some(&id) = self.sections.get(&section.index()) else { return Ok(()) };
        let architecture = self.input.architecture();
        let mut relocations: Vec<_> = section.relocations().collect();
        // The writer would reverse a rising order, and with it the two halves of a distance.
        relocations.sort_by_key(|&(offset, _)| std::cmp::Reverse(offset));
        for (offset, relocation) in relocations {
            let (RelocationFlags::Elf { r_type }, RelocationTarget::Symbol(index)) =
                (relocation.flags(), relocation.target())
            else {
                continue;
            };
            let form = form(architecture, r_type).ok_or_else(|| {
                format!("Darwin has no relocation like ELF's {r_type}: assembly must not use absolute addresses")
            })?;
            let exact = architecture == Architecture::Aarch64 && matches!(form, Form::Instruction(..));
            let (symbol, addend) = self.target(index, relocation.addend(), exact)?;
            let parts = match form {
                Form::Pointer => vec![(symbol, addend, GENERIC_RELOC_VANILLA, false, 3)],
                Form::Instruction(r_type, is_relative) => vec![(symbol, addend, r_type, is_relative, 2)],
                Form::Distance => vec![
                    (self.label(id, 0), 0, ARM64_RELOC_SUBTRACTOR, false, 2),
                    (symbol, addend - offset as i64, ARM64_RELOC_UNSIGNED, false, 2),
                ],
            };
            for (symbol, addend, r_type, r_pcrel, r_length) in parts {
                let flags = RelocationFlags::MachO { r_type, r_pcrel, r_length };
                self.output.add_relocation(id, write::Relocation { offset, symbol, addend, flags })?;
            }
        }
        Ok(())
    }
}
