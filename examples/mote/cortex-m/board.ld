/* A Cortex-M3 with 256 KiB of flash, of whose RAM the program gets 4 KiB. It has no heap. */
MEMORY {
  flash (rx) : ORIGIN = 0x00000000, LENGTH = 256K
  ram (rw) : ORIGIN = 0x20000000, LENGTH = 4K
}

ENTRY(reset)

SECTIONS {
  .text : { LONG(ORIGIN(ram) + LENGTH(ram)) KEEP(*(.vectors)) *(.text*) *(.rodata*) } > flash
  .ARM.exidx : { *(.ARM.exidx*) } > flash
  .data : { data_start = .; *(.data*) data_end = .; } > ram AT > flash
  .bss : { bss_start = .; *(.bss*) *(COMMON) bss_end = .; } > ram
  data_in_flash = LOADADDR(.data);
}
