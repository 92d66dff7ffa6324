/* Checks the four ways and the driver against known answers, and prints their cycles. */
#include "answers.h"
#include "ways.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define CHECK(condition) check(condition, #condition, __LINE__)

typedef struct {
    taes_hw_mode encrypt, decrypt;
    uint32_t key_size, length;
    const uint8_t *key, *iv, *plain, *cipher;
} message;

static const message messages[] = {MESSAGES}, bulk = BULK, pyaes = PYAES;
static word input[PYAES_LENGTH / 4], output[PYAES_LENGTH / 4];
static int failed;

static void put(char c) { *(volatile uint32_t *)0x20000000 = c; }

static void print(const char *text) {
    while (*text) put(*text++);
}

static void print_number(uint32_t n) {
    if (n >= 1000) {
        print_number(n / 1000);
        put(',');
    }
    for (uint32_t unit = 100; unit; unit /= 10)
        if (n >= unit || unit == 1) put('0' + n / unit % 10);
}

static void check(int holds, const char *condition, int line) {
    if (holds) return;
    failed = 1;
    print("FAILED in line ");
    print_number(line);
    print(": ");
    print(condition);
    put('\n');
}

static void copy(void *to, const uint8_t *from, uint32_t length) {
    while (length--) ((uint8_t *)to)[length] = from[length];
}

static int equal(const void *a, const void *b, uint32_t length) {
    while (length--)
        if (((const uint8_t *)a)[length] != ((const uint8_t *)b)[length]) return 0;
    return 1;
}

static uint32_t now(void) {
    uint32_t cycle;
    __asm__ volatile("rdcycle %0" : "=r"(cycle) : : "memory");
    return cycle;
}

/* FIPS 197, appendix C, then the package's ECB and CTR. */
static void check_way(const way *w) {
    static const char *const answers[] = {
        "\x69\xc4\xe0\xd8\x6a\x7b\x04\x30\xd8\xcd\xb7\x80\x70\xb4\xc5\x5a",
        "\xdd\xa9\x7c\xa4\x86\x4c\xdf\xe0\x6e\xaf\x70\xa0\xec\x0d\x71\x91",
        "\x8e\xa2\xb7\xca\x51\x67\x45\xbf\xea\xfc\x49\x90\x4b\x49\x60\x89",
    };
    uint8_t key[32];
    for (int i = 0; i < 32; i++) key[i] = i;
    for (int i = 0; i < 16; i++) ((uint8_t *)input)[i] = 0x11 * i;
    for (int i = 0; i < 3; i++) {
        w->set_key(key, 16 + 8 * i);
        w->ecb(input, output, 1);
        CHECK(equal(output, answers[i], 16));
    }
    for (const message *m = messages; m < messages + COUNT(messages); m++) {
        if (m->encrypt == TAES_HW_TAES_ENCRYPT) continue;
        copy(input, m->plain, m->length);
        w->set_key(m->key, m->key_size);
        if (m->encrypt == TAES_HW_CTR) w->ctr(m->iv, input, output, m->length);
        else w->ecb(input, output, m->length / 16);
        CHECK(equal(output, m->cipher, m->length));
    }
}

/* Every mode both ways, in place, aligned and not. The byte after the message must stay. */
static void check_driver(void) {
    for (const message *m = messages; m < messages + COUNT(messages); m++) {
        CHECK(taes_hw_set_key(DEVICE, m->key, m->key_size) == TAES_HW_OK);
        for (uint8_t *data = (uint8_t *)input; data < (uint8_t *)input + 2; data++) {
            copy(data, m->plain, m->length);
            data[m->length] = 0xa5;
            CHECK(taes_hw_run(DEVICE, m->encrypt, m->iv, data, data, m->length) == TAES_HW_OK);
            CHECK(equal(data, m->cipher, m->length));
            CHECK(taes_hw_run(DEVICE, m->decrypt, m->iv, data, data, m->length) == TAES_HW_OK);
            CHECK(equal(data, m->plain, m->length) && data[m->length] == 0xa5);
        }
    }
}

static taes_hw_result try(taes_hw_mode mode, const uint8_t *iv, uint32_t length) {
    return taes_hw_run(DEVICE, mode, iv, bulk.plain, (uint8_t *)output, length);
}

static void check_refusals(void) {
    CHECK(taes_hw_set_key(DEVICE, bulk.plain, 20) == TAES_HW_BAD_LENGTH);
    CHECK(try(TAES_HW_CTR, bulk.iv, 16) == TAES_HW_NO_KEY);
    CHECK(taes_hw_set_key(DEVICE, bulk.plain, 176) == TAES_HW_OK);
    CHECK(try(TAES_HW_ECB_DECRYPT, 0, 17) == TAES_HW_BAD_LENGTH);
    CHECK(try(TAES_HW_TAES_ENCRYPT, bulk.iv, 15) == TAES_HW_BAD_LENGTH);
    CHECK(try(TAES_HW_CTR, 0, 16) == TAES_HW_NO_IV);
    CHECK(try((taes_hw_mode)3, bulk.iv, 16) == TAES_HW_UNSUPPORTED);
    DEVICE->length = 32;
    DEVICE->command = TAES_HW_CTR;
    CHECK(try(TAES_HW_CTR, bulk.iv, 16) == TAES_HW_BUSY);
    taes_hw_erase(DEVICE);
    CHECK(try(TAES_HW_CTR, bulk.iv, 16) == TAES_HW_NO_KEY);
}

/* The CPU sleeps in PicoRV32's `waitirq` until the device has a block for it. */
static void check_interrupt(void) {
    uint32_t pending;
    taes_hw_set_key(DEVICE, bulk.key, bulk.key_size);
    copy(input, bulk.plain, 16);
    DEVICE->irq_enable = TAES_HW_HAS_OUTPUT;
    DEVICE->length = 16;
    DEVICE->command = TAES_HW_ECB_ENCRYPT;
    for (int i = 0; i < 4; i++) DEVICE->data_in = input[i];
    __asm__ volatile(".insn r 0x0b, 0, 4, %0, zero, zero" : "=r"(pending));
    for (int i = 0; i < 4; i++) output[i] = DEVICE->data_out;
    DEVICE->irq_enable = 0;
    CHECK(pending == 1 << 3 && equal(output, bulk.cipher, 16));
}

static uint32_t time_blocks(const way *w, uint32_t blocks) {
    w->set_key(bulk.key, bulk.key_size);
    copy(input, bulk.plain, 16 * blocks);
    for (uint32_t i = 0; i < 4 * blocks; i++) output[i] = 0;
    uint32_t start = now();
    w->ecb(input, output, blocks);
    uint32_t cycles = now() - start;
    CHECK(equal(output, bulk.cipher, 16 * blocks));
    return (cycles + blocks / 2) / blocks;
}

/* crypto_pyaes makes a new cipher for each direction, so the key is set twice. */
static uint32_t time_pyaes(const way *w) {
    uint32_t cycles = 0;
    copy(output, pyaes.plain, pyaes.length);
    for (int pass = 0; pass < 2; pass++) {
        uint32_t start = now();
        w->set_key(pyaes.key, pyaes.key_size);
        w->ctr(pyaes.iv, output, output, pyaes.length);
        cycles += now() - start;
        CHECK(equal(output, pass ? pyaes.plain : pyaes.cipher, pyaes.length));
    }
    return cycles;
}

static void print_cell(uint32_t n) {
    put(' ');
    print_number(n);
    print(" |");
}

static void print_gain(uint32_t before, uint32_t after) {
    uint32_t tenths = (10 * before + after / 2) / after;
    put(' ');
    print_number(tenths / 10);
    put('.');
    print_number(tenths % 10);
    print(" |");
}

int main(void) {
    static const way *const ways[] = {&t_tables, &transposed, &round_unit, &whole_core};
    uint32_t block[COUNT(ways)], work[COUNT(ways)];

    make_tables();
    check_driver();
    check_refusals();
    check_interrupt();
    print("| Cycles, AES-128 | One block | A block of 64 | Gain | `crypto_pyaes` | Gain |\n");
    print("|---|--:|--:|--:|--:|--:|\n");
    for (uint32_t i = 0; i < COUNT(ways); i++) {
        check_way(ways[i]);
        uint32_t one = time_blocks(ways[i], 1);
        block[i] = time_blocks(ways[i], bulk.length / 16);
        work[i] = time_pyaes(ways[i]);
        print("| ");
        print(ways[i]->name);
        print(" |");
        print_cell(one);
        print_cell(block[i]);
        print_gain(block[0], block[i]);
        print_cell(work[i]);
        print_gain(work[0], work[i]);
        put('\n');
    }
    CHECK(3 * block[2] <= block[0]);
    CHECK(15 * block[3] <= block[0]);
    print(failed ? "soc: FAILED\n" : "soc: passed\n");
    return failed;
}
