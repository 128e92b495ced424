/* Gathers the variables that hold pointers, so that the collector scans two ranges. */
SECTIONS {
  .go.data : ALIGN(8) {
    __go_data_start = .;
    *(.data.goptr.*)
    . = ALIGN(8);
    __go_data_end = .;
  }
  /* Empty unless the program can read the heap profile. */
  .go.heap_profile : {
    __heap_profile_start = .;
    *(.data.heap_profile)
    __heap_profile_end = .;
  }
  .go.bss (NOLOAD) : ALIGN(8) {
    __go_bss_start = .;
    *(.bss.goptr.*)
    . = ALIGN(8);
    __go_bss_end = .;
  }
} INSERT BEFORE .bss;

/* Gathers Go assembly, so that the signal handler knows it by its address. */
SECTIONS {
  .go.assembly : {
    __go_assembly_start = .;
    *(.goassembly)
    __go_assembly_end = .;
  }
} INSERT AFTER .text;
