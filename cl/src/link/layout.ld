/* For a static executable: gathers the sections of docs/abi.md that the runtime finds by their bounds. */
SECTIONS {
  .go.data : ALIGN(8) { HIDDEN("go:data.start" = .); *(.data.goptr.*) . = ALIGN(8); HIDDEN("go:data.end" = .); }
  .go.heap_profile : { HIDDEN("go:heap_profile.start" = .); *(.data.heap_profile) HIDDEN("go:heap_profile.end" = .); }
  .go.bss (NOLOAD) : ALIGN(8) { HIDDEN("go:bss.start" = .); *(.bss.goptr.*) . = ALIGN(8); HIDDEN("go:bss.end" = .); }
} INSERT BEFORE .bss;

SECTIONS {
  .go.assembly : { HIDDEN("go:assembly.start" = .); *(.goassembly) HIDDEN("go:assembly.end" = .); }
} INSERT AFTER .text;

SECTIONS {
  go_functab : ALIGN(4) { HIDDEN("go:functab.start" = .); *(go_functab) HIDDEN("go:functab.end" = .); }
  go_typelinks : ALIGN(4) { HIDDEN("go:typelinks.start" = .); *(go_typelinks) HIDDEN("go:typelinks.end" = .); }
  go_shapes : ALIGN(16) { HIDDEN("go:shapes.start" = .); *(go_shapes) HIDDEN("go:shapes.end" = .); }
} INSERT AFTER .rodata;
