# Firmware that takes a processor from reset to long mode with AVX-512, and calls `run`.
# There is no interrupt table, so any fault stops the emulator. `rom.ld` has the memory map.

    .intel_syntax noprefix
    .globl reset, put, halt, memcpy, memmove, memset, memcmp, bcmp
    .globl rust_eh_personality, _Unwind_Resume

    .set CODE32, 8
    .set CODE64, 16
    .set DATA, 24
    .set PML4, 0x1000
    .set PDPT, 0x2000

    .section .reset, "ax"
    .code16
real_mode:
    # The code segment starts 64 KiB below 4 GiB, and this section 256 bytes below.
    lgdtd cs:[0xff00 + gdt_pointer - real_mode]
    mov eax, 0x11                   # protection and caches on
    mov cr0, eax
    .byte 0x66, 0xea                # a far jump with a 32-bit offset
    .long protected_mode
    .word CODE32

    .balign 8
gdt:
    .quad 0, 0x00cf9b000000ffff, 0x00af9b000000ffff, 0x00cf93000000ffff
gdt_pointer:
    .word gdt_pointer - gdt - 1
    .long gdt

    .org 0xf0
reset:
    jmp real_mode
    .org 0x100

    .section .boot, "ax"
    .code32
protected_mode:
    mov ax, DATA
    mov ds, ax
    mov es, ax
    mov ss, ax

    # Read the program, with one ATA command for every 256 sectors.
    mov edi, offset program_start
    xor ebx, ebx                    # the sector
next_sector:
    test bl, bl
    jnz wait_for_disk
    mov dx, 0x1f2
    .irp value, 0, 0, bh, 0, 0xe0, 0x20     # the count, the address, the drive and "read"
    mov al, \value
    out dx, al
    inc dx
    .endr
wait_for_disk:
    mov dx, 0x1f7
    in al, dx
    and al, 0x88                    # busy, and has data
    cmp al, 0x08
    jne wait_for_disk
    mov dx, 0x1f0
    mov ecx, 256
    rep insw
    inc ebx
    cmp edi, offset program_end
    jb next_sector

    # Clear the page tables and the zeroed data.
    xor eax, eax
    mov edi, PML4
    mov ecx, 0x2000
    rep stosb
    mov edi, offset program_end
    mov ecx, offset zeroed_size
    rep stosb

    # Map the first and the fourth GiB to themselves, as one page each.
    mov dword ptr [PML4], PDPT + 3
    mov dword ptr [PDPT], 0x83
    mov dword ptr [PDPT + 24], 0xc0000083
    mov eax, PML4
    mov cr3, eax
    mov eax, 0x40620                # OSXSAVE, OSXMMEXCPT, OSFXSR and PAE
    mov cr4, eax
    mov ecx, 0xc0000080             # EFER
    mov eax, 0x100                  # long mode
    xor edx, edx
    wrmsr
    mov eax, 0x80000013             # paging on
    mov cr0, eax
    jmp CODE64:long_mode

    .text
    .code64
long_mode:
    xor ecx, ecx                    # XCR0
    mov eax, 0xe7                   # x87, SSE, AVX, mask and ZMM registers
    xsetbv
    mov esp, offset heap_start
    mov edi, offset heap_start
    mov esi, offset heap_end
    call run

# The precompiled `alloc` names these two, but nothing unwinds.
rust_eh_personality:
_Unwind_Resume:
halt:
    mov dx, 0x8900                  # Bochs ends when this port is sent the word below
    mov esi, offset shutdown
    mov ecx, 8
    rep outsb
    hlt
shutdown:
    .ascii "Shutdown"

put:
    mov eax, edi
    out 0xe9, al
    ret

# What the compiler expects of a C library.

memmove:
    mov rax, rdi
    sub rax, rsi
    cmp rax, rdx
    jae memcpy
    mov rax, rdi
    mov rcx, rdx
    lea rdi, [rdi + rdx - 1]
    lea rsi, [rsi + rdx - 1]
    std
    rep movsb
    cld
    ret

memcpy:
    mov rax, rdi
    mov rcx, rdx
    rep movsb
    ret

memset:
    mov eax, esi
    mov rsi, rdi
    mov rcx, rdx
    rep stosb
    mov rax, rsi
    ret

memcmp:
bcmp:
    mov rcx, rdx
    xor eax, eax                    # also sets the zero flag, for a length of 0
    repe cmpsb
    seta al
    sbb eax, 0
    ret

    .section .note.GNU-stack, "", @progbits
