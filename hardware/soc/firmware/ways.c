#include "ways.h"

#include "taes_insn.h"

#define INLINE static inline __attribute__((always_inline))

/* ---- What the three ways that run on the CPU share */

static uint8_t sbox[256];
static uint32_t tables[4][256];
static uint32_t keys[60], rounds;

INLINE uint32_t rotate_right(uint32_t x, uint32_t bits) { return x >> bits | x << (-bits & 31); }
INLINE uint32_t byte(uint32_t x, int i) { return x >> 8 * i & 0xff; }

/* Four bytes, each multiplied by x. */
INLINE uint32_t doubled(uint32_t x) {
    uint32_t top = x & 0x80808080;
    return (x ^ top) << 1 ^ ((top - (top >> 7)) & 0x1b1b1b1b);
}

/* The S-box of byte 0 of `a`, byte 1 of `b`, and so on, all from `first` bytes further up. */
INLINE uint32_t substitute(uint32_t a, uint32_t b, uint32_t c, uint32_t d, int first) {
    return sbox[byte(a, first)] | sbox[byte(b, (first + 1) % 4)] << 8 |
           sbox[byte(c, (first + 2) % 4)] << 16 | (uint32_t)sbox[byte(d, (first + 3) % 4)] << 24;
}

void make_tables(void) {
    uint8_t powers[256];
    powers[0] = 1;
    for (int i = 1; i < 256; i++) powers[i] = powers[i - 1] ^ doubled(powers[i - 1]);
    sbox[0] = 0x63;
    for (int i = 0; i < 255; i++) {
        uint32_t inverse = powers[255 - i];
        uint32_t spread = inverse ^ inverse << 1 ^ inverse << 2 ^ inverse << 3 ^ inverse << 4;
        sbox[powers[i]] = spread ^ spread >> 8 ^ 0x63;
    }
    for (int i = 0; i < 256; i++) {
        uint32_t s = sbox[i], column = doubled(s) | s << 8 | s << 16 | (doubled(s) ^ s) << 24;
        for (int row = 0; row < 4; row++) tables[row][i] = rotate_right(column, -8 * row & 31);
    }
}

static void expand(const uint8_t *key, uint32_t size) {
    uint32_t words = size / 4, constant = 1;
    rounds = words + 6;
    for (uint32_t i = 0; i < words; i++, key += 4)
        keys[i] = key[0] | key[1] << 8 | key[2] << 16 | (uint32_t)key[3] << 24;
    for (uint32_t i = words, position = 0; i < 4 * rounds + 4; i++) {
        uint32_t x = keys[i - 1];
        if (position == 0) {
            x = substitute(x, x, x, x, 1) ^ constant;
            constant = doubled(constant);
        } else if (position == 4 && words == 8) {
            x = substitute(x, x, x, x, 0);
        }
        keys[i] = keys[i - words] ^ x;
        if (++position == words) position = 0;
    }
}

typedef void cipher(uint32_t state[4]);

INLINE void ecb(cipher *encrypt, const word *in, word *out, uint32_t blocks) {
    for (; blocks; blocks--, in += 4, out += 4) {
        uint32_t state[4] = {in[0], in[1], in[2], in[3]};
        encrypt(state);
        for (int i = 0; i < 4; i++) out[i] = state[i];
    }
}

INLINE void ctr(cipher *encrypt, const uint8_t *iv, const word *in, word *out, uint32_t length) {
    union { uint8_t bytes[16]; uint32_t words[4]; } counter, last;
    for (int i = 0; i < 16; i++) counter.bytes[i] = iv[i];
    for (; length; length -= 16, in += 4, out += 4) {
        uint32_t state[4];
        for (int i = 0; i < 4; i++) state[i] = counter.words[i];
        encrypt(state);
        if (length < 16) {
            for (int i = 0; i < 4; i++) last.words[i] = state[i];
            for (uint32_t i = 0; i < length; i++)
                ((uint8_t *)out)[i] = ((const uint8_t *)in)[i] ^ last.bytes[i];
            return;
        }
        for (int i = 0; i < 4; i++) out[i] = in[i] ^ state[i];
        for (int i = 15; i >= 0 && ++counter.bytes[i] == 0; i--) continue;
    }
}

/* The modes are inlined round each cipher, so that no way pays for a call in each block. */
#define WAY(variable, name, set_key, encrypt)                                               \
    static void variable##_ecb(const word *in, word *out, uint32_t blocks) {                \
        ecb(encrypt, in, out, blocks);                                                      \
    }                                                                                       \
    static void variable##_ctr(const uint8_t *iv, const word *in, word *out, uint32_t n) {  \
        ctr(encrypt, iv, in, out, n);                                                       \
    }                                                                                       \
    const way variable = {name, set_key, variable##_ecb, variable##_ctr}

/* ---- Four T-tables */

/* tables[row][byte(x, row)], with one shift where the compiler would spend two. */
INLINE uint32_t look_up(uint32_t x, int row) {
    uint32_t offset = (row ? x >> (8 * row - 2) : x << 2) & 0x3fc;
    return *(const word *)((const uint8_t *)tables[row] + offset);
}

INLINE void encrypt_by_tables(uint32_t s[4]) {
    const uint32_t *key = keys, *last = keys + 4 * rounds;
    uint32_t t[4];
    for (int c = 0; c < 4; c++) t[c] = s[c] ^ key[c];
    for (key += 4; key != last; key += 4) {
        for (int c = 0; c < 4; c++) {
            s[c] = key[c];
            for (int r = 0; r < 4; r++) s[c] ^= look_up(t[(c + r) % 4], r);
        }
        for (int c = 0; c < 4; c++) t[c] = s[c];
    }
    for (int c = 0; c < 4; c++)
        s[c] = substitute(t[c], t[(c + 1) % 4], t[(c + 2) % 4], t[(c + 3) % 4], 0) ^ key[c];
}

WAY(t_tables, "T-tables in software", expand, encrypt_by_tables);

/* ---- The transposed state: a row in each word, and only the S-box for a table */

INLINE void exchange(uint32_t *a, uint32_t *b, int distance, uint32_t lower) {
    uint32_t difference = (*a >> distance ^ *b) & lower;
    *a ^= difference << distance;
    *b ^= difference;
}

INLINE void transpose(uint32_t s[4]) {
    exchange(&s[0], &s[1], 8, 0x00ff00ff);
    exchange(&s[2], &s[3], 8, 0x00ff00ff);
    exchange(&s[0], &s[2], 16, 0xffff);
    exchange(&s[1], &s[3], 16, 0xffff);
}

static void expand_into_rows(const uint8_t *key, uint32_t size) {
    expand(key, size);
    for (uint32_t i = 0; i <= rounds; i++) transpose(keys + 4 * i);
}

INLINE void encrypt_by_rows(uint32_t s[4]) {
    const uint32_t *key = keys, *last = keys + 4 * rounds;
    uint32_t t[4];
    transpose(s);
    for (int r = 0; r < 4; r++) s[r] ^= key[r];
    for (;;) {
        key += 4;
        for (int r = 0; r < 4; r++) t[r] = substitute(s[r], s[r], s[r], s[r], r);
        if (key == last) break;
        uint32_t all = t[0] ^ t[1] ^ t[2] ^ t[3];
        for (int r = 0; r < 4; r++) s[r] = doubled(t[r] ^ t[(r + 1) % 4]) ^ t[r] ^ all ^ key[r];
    }
    for (int r = 0; r < 4; r++) s[r] = t[r] ^ key[r];
    transpose(s);
}

WAY(transposed, "Transposed state in software", expand_into_rows, encrypt_by_rows);

/* ---- The round unit */

static void expand_into_unit(const uint8_t *key, uint32_t size) {
    expand(key, size);
    for (uint32_t i = 4; i < 4 * rounds + 4; i++) taes_insn_key(i, keys[i]);
}

#define TWO_ROUNDS(s, first) TAES_INSN_ROUND(s, first, 0); TAES_INSN_ROUND(s, first + 1, 0)

INLINE void encrypt_by_unit(uint32_t s[4]) {
    for (int c = 0; c < 4; c++) s[c] ^= keys[c];
    TAES_INSN_ROUND(s, 1, 0);
    TWO_ROUNDS(s, 2);
    TWO_ROUNDS(s, 4);
    TWO_ROUNDS(s, 6);
    TWO_ROUNDS(s, 8);
    if (rounds == 10) {
        TAES_INSN_ROUND(s, 10, 1);
        return;
    }
    TWO_ROUNDS(s, 10);
    if (rounds == 12) {
        TAES_INSN_ROUND(s, 12, 1);
        return;
    }
    TWO_ROUNDS(s, 12);
    TAES_INSN_ROUND(s, 14, 1);
}

WAY(round_unit, "Round unit as instructions", expand_into_unit, encrypt_by_unit);

/* ---- The whole core, through the driver. An error shows as a wrong answer. */

static void core_key(const uint8_t *key, uint32_t size) { taes_hw_set_key(DEVICE, key, size); }

static void core_ecb(const word *in, word *out, uint32_t blocks) {
    taes_hw_run(DEVICE, TAES_HW_ECB_ENCRYPT, 0, (const uint8_t *)in, (uint8_t *)out, 16 * blocks);
}

static void core_ctr(const uint8_t *iv, const word *in, word *out, uint32_t length) {
    taes_hw_run(DEVICE, TAES_HW_CTR, iv, (const uint8_t *)in, (uint8_t *)out, length);
}

const way whole_core = {"Whole core over AXI4-Lite", core_key, core_ecb, core_ctr};
