/* The same as layout.ld, for the one object that another linker gets. That cannot reorder what is in one section. */
SECTIONS {
  .text 0 : { *(.text .text.*) HIDDEN("go:assembly.start" = .); *(.goassembly) HIDDEN("go:assembly.end" = .); }
  .rodata 0 : ALIGN(16) { HIDDEN("go:shapes.start" = .); *(go_shapes) HIDDEN("go:shapes.end" = .); *(.rodata .rodata.*) }
  go_functab 0 : ALIGN(4) { HIDDEN("go:functab.start" = .); *(go_functab) HIDDEN("go:functab.end" = .); }
  go_typelinks 0 : ALIGN(4) { HIDDEN("go:typelinks.start" = .); *(go_typelinks) HIDDEN("go:typelinks.end" = .); }
  .data.rel.ro 0 : { *(.data.rel.ro .data.rel.ro.*) }
  .init_array 0 : { *(.init_array) }
  .data 0 : ALIGN(8) {
    HIDDEN("go:data.start" = .); *(.data.goptr.*) . = ALIGN(8); HIDDEN("go:data.end" = .);
    HIDDEN("go:heap_profile.start" = .); *(.data.heap_profile) HIDDEN("go:heap_profile.end" = .);
    *(.data .data.*)
  }
  .bss 0 : ALIGN(8) { HIDDEN("go:bss.start" = .); *(.bss.goptr.*) . = ALIGN(8); HIDDEN("go:bss.end" = .); *(.bss .bss.*) }
  /DISCARD/ : { *(.llvm_faultmaps .llvm_addrsig .stack_sizes .comment .llvmbc .llvmcmd .note.gnu.property) }
}
