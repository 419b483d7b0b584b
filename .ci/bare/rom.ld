/* A 2 MiB ROM, the largest that Bochs 2.7 takes. It ends at 4 GiB, where the processor starts. */

ENTRY(reset)

MEMORY {
    ram : ORIGIN = 1M, LENGTH = 7M
    rom : ORIGIN = 0xffe00000, LENGTH = 2M
}

/* The stack grows down from the heap. `bochsrc` provides this much memory. */
heap_start = 16M;
heap_end = 512M;

SECTIONS {
    .program : { *(.text .text.* .rodata .rodata.* .data .data.* .got .got.*) } > ram AT > rom
    .zeroed (NOLOAD) : { *(.bss .bss.*) zeroed_end = .; } > ram AT > ram
    .boot 0xfffffe00 : { *(.boot) } > rom
    .reset 0xffffff00 : { *(.reset) } > rom
    /DISCARD/ : { *(.eh_frame .gcc_except_table*) }
}

program_in_rom = LOADADDR(.program);
program_start = ADDR(.program);
program_size = SIZEOF(.program);
zeroed_size = zeroed_end - program_start - program_size;
