@ The rounds of `../rounds.rs`. Planes 0 to 7 are in r0 to r7, and every other register
@ is scratch. No branch or address depends on a plane or a key.

@ The frame. The S-box spills below RETURN, and the four arguments are pushed above MIDDLE.
.set RETURN, 44
.set MIDDLE, 48         @ the key that the tweaked planes replace, or zero
.set STATE, 52
.set KEY, 56            @ the next key
.set LAST, 60
.set TWEAKED, 64

@ Adds a word of a packed key to two planes. Each of its bits serves both blocks.
.macro add_word even, odd, word
    and r12, \word, #0x55555555
    eor \even, \even, r12
    eor \even, \even, r12, lsl #1
    and r12, \word, #0xaaaaaaaa
    eor \odd, \odd, r12
    eor \odd, \odd, r12, lsr #1
.endm

@ Adds the packed key at lr, and moves lr to the next.
.macro add_key
    ldm lr!, {r8-r11}
    add_word r0, r1, r8
    add_word r2, r3, r9
    add_word r4, r5, r10
    add_word r6, r7, r11
.endm

@ A turn by some columns is a rotation, except that the cells which wrap around the end of their
@ row end a row too far. This puts them a row back beforehand, in r11, so that the rotation can be a
@ part of the instruction that reads r11.
.macro wrap plane, columns
    and r12, \plane, #0x01010101 * ((1 << (2 * \columns)) - 1)
    eor r11, \plane, r12
    orr r11, r11, r12, ror #24
.endm

@ With a, b, c, d down a column: ab = a + b, and plane = lower + b + (c + d).
.macro mix_plane plane, ab, lower, lag
    .if \lag == 0
        eor \ab, \plane, \plane, ror #8
        eor \plane, \lower, \plane, ror #8
    .else
        wrap \plane, \lag
        eor \ab, \plane, r11, ror #8 + 2 * \lag
        eor \plane, \lower, r11, ror #8 + 2 * \lag
    .endif
    .if \lag % 2 == 0
        eor \plane, \plane, \ab, ror #16
    .else
        wrap \ab, 2
        eor \plane, \plane, r11, ror #20
    .endif
.endm

@ MixColumns is 2(a + b) + b + (c + d). Doubling hands each plane of a + b to the next one up, and
@ the top one to the terms of x^8 = x^4 + x^3 + x + 1.
.macro mix_columns lag
    mov r9, #0
    mix_plane r0, r8, r9, \lag
    mix_plane r1, r9, r8, \lag
    mix_plane r2, r8, r9, \lag
    mix_plane r3, r9, r8, \lag
    mix_plane r4, r8, r9, \lag
    mix_plane r5, r9, r8, \lag
    mix_plane r6, r8, r9, \lag
    mix_plane r7, r9, r8, \lag
    .irp plane, r0, r1, r3, r4
        eor \plane, \plane, r9
    .endr
.endm

@ The last round has no MixColumns, and its number is even.
.macro finish_if_last
    ldrd lr, r12, [sp, #KEY]
    cmp lr, r12
    beq .Ltaes_finish
.endm

    push {r0-r11, lr}
    sub sp, #STATE
    cbz r3, 1f
    sub r2, r2, r1
    add r3, r1, r2, lsr #1
1:  str r3, [sp, #MIDDLE]
    ldm r0, {r0-r7}

.Ltaes_four_rounds:
    bl .Ltaes_key_and_sbox
    mix_columns 1
    bl .Ltaes_key_and_sbox
    finish_if_last
    mix_columns 2
    bl .Ltaes_key_and_sbox
    mix_columns 3
    bl .Ltaes_key_and_sbox
    finish_if_last
    mix_columns 0
    b .Ltaes_four_rounds

.Ltaes_finish:
    add_key
    ldr r8, [sp, #STATE]
    stm r8, {r0-r7}
    add sp, #TWEAKED + 4
    pop {r4-r11, pc}

.Ltaes_tweaked_key:
    add lr, lr, #16
    ldr r12, [sp, #TWEAKED]
    ldm r12!, {r8-r11}
    eor r0, r0, r8
    eor r1, r1, r9
    eor r2, r2, r10
    eor r3, r3, r11
    ldm r12, {r8-r11}
    eor r4, r4, r8
    eor r5, r5, r9
    eor r6, r6, r10
    eor r7, r7, r11
    b .Ltaes_sbox

.Ltaes_key_and_sbox:
    str lr, [sp, #RETURN]
    ldr lr, [sp, #KEY]
    ldr r12, [sp, #MIDDLE]
    cmp lr, r12
    beq .Ltaes_tweaked_key
    add_key
.Ltaes_sbox:
    str lr, [sp, #KEY]
    @ `sbox.s` follows, and returns.

@ Link-time optimisation joins all assembly into one file, where these names could clash.
.irp name, add_word, add_key, wrap, mix_plane, mix_columns, finish_if_last
    .purgem \name
.endr
