/* A ROM that ends at 4 GiB, where the processor starts. The program is too large for one, and is
   read from a disk. */

ENTRY(reset)

MEMORY {
    ram : ORIGIN = 1M, LENGTH = 7M
    rom : ORIGIN = 0xffff0000, LENGTH = 64K
}

/* The stack grows down from the heap. `bochsrc` provides this much memory. */
heap_start = 16M;
heap_end = 512M;

SECTIONS {
    .program : { *(.text .text.* .rodata .rodata.* .data .data.* .got .got.*) } > ram
    .zeroed (NOLOAD) : { *(.bss .bss.*) zeroed_end = .; } > ram
    .boot 0xffff0000 : { *(.boot) } > rom
    .reset 0xffffff00 : { *(.reset) } > rom
    /DISCARD/ : { *(.eh_frame .gcc_except_table*) }
}

program_start = ADDR(.program);
program_end = program_start + SIZEOF(.program);
zeroed_size = zeroed_end - program_end;
