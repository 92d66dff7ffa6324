/* A 2 MiB ROM in place of the BIOS. Its last 64 KiB copy the rest into RAM at 1 MiB. */
ENTRY(start64)
SECTIONS {
    .image 0x100000 : AT(0xffe00000) { *(.text*) *(.rodata*) *(.data*) *(.got*) *(.bss*) }
    image_size = SIZEOF(.image);
    .boot 0xf0000 : AT(0xffff0000) { KEEP(*(.boot)) }
    /DISCARD/ : { *(.eh_frame*) *(.gcc_except_table*) *(.note*) }
}
