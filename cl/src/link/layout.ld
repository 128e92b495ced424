/* Gathers the variables that hold pointers, so that the collector scans two ranges. */
SECTIONS {
  .go.data : ALIGN(8) {
    __go_data_start = .;
    *(.data.goptr.*)
    . = ALIGN(8);
    __go_data_end = .;
  }
  .go.bss (NOLOAD) : ALIGN(8) {
    __go_bss_start = .;
    *(.bss.goptr.*)
    . = ALIGN(8);
    __go_bss_end = .;
  }
} INSERT BEFORE .bss;
