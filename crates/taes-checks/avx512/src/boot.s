# From reset to Rust: long mode, the image in RAM, and the AVX-512 registers enabled.

.section .boot, "ax"
.code16
rom:
    cli
    xor %ax, %ax
    mov %ax, %ds
    mov %ax, %es
    mov $0x1000, %di
    mov $0x2000, %cx
    rep stosb
    movl $0x2003, 0x1000            # the top table's one entry
    movl $0x0083, 0x2000            # pages of 1 GiB: the first for RAM,
    movl $0xc0000083, 0x2018        # and the fourth for ROM
    mov $0x1000, %eax
    mov %eax, %cr3
    mov $0x40620, %eax              # OSXSAVE, OSXMMEXCPT, OSFXSR, PAE
    mov %eax, %cr4
    mov $0xc0000080, %ecx           # EFER
    rdmsr
    or $0x100, %eax                 # LME
    wrmsr
    lgdtl %cs:(gdt_pointer - rom)
    mov $0x80000013, %eax           # PG, ET, MP, PE
    mov %eax, %cr0
    ljmpl $8, $start64

.code64
.globl start64
start64:
    mov $0xffe00000, %esi
    mov $0x100000, %edi
    mov $image_size, %ecx
    rep movsb
    mov $0x1000000, %esp
    xor %ecx, %ecx
    xor %edx, %edx
    mov $0xe7, %eax                 # x87, SSE, AVX, and AVX-512's three parts
    xsetbv
    call run

.balign 8
gdt:
    .quad 0
    .quad 0x00209b0000000000        # 64-bit code
gdt_pointer:
    .word 15
    .long gdt

.code16
.org 0xfff0                         # where the CPU starts
    ljmp $0xf000, $0
.org 0x10000

# What compiled code expects of the C library.

.text
.code64
.globl memcpy, memmove, memset, memcmp, bcmp, rust_eh_personality, _Unwind_Resume
memmove:
    cmp %rsi, %rdi
    jbe memcpy
    mov %rdi, %rax
    lea -1(%rdi,%rdx), %rdi
    lea -1(%rsi,%rdx), %rsi
    mov %rdx, %rcx
    std
    rep movsb
    cld
    ret
memcpy:
    mov %rdi, %rax
    mov %rdx, %rcx
    rep movsb
    ret
memset:
    mov %rdi, %r8
    mov %esi, %eax
    mov %rdx, %rcx
    rep stosb
    mov %r8, %rax
    ret
memcmp:
bcmp:
    mov %rdx, %rcx
    xor %eax, %eax
    repe cmpsb
    je 1f
    movzbl -1(%rdi), %eax
    movzbl -1(%rsi), %ecx
    sub %ecx, %eax
1:  ret

# The precompiled `core` names these, though nothing unwinds.
rust_eh_personality:
_Unwind_Resume:
    ud2
