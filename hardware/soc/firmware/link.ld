SECTIONS {
    .text 0 : { *(.start) *(.text .text.*) }
    .data : ALIGN(4) {
        __global_pointer$ = . + 0x800;
        *(.sdata .sdata.* .sbss .sbss.* .srodata .srodata.*
          .rodata .rodata.* .data .data.* .bss .bss.*)
        . = ALIGN(4);
    }
    ASSERT(. < 0x3f000, "no room is left for the stack")
}
