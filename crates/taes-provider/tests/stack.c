// Setting or copying a key must leave nothing on the stack that depends on it, in whatever form.
// So the same calls are made under two keys, and what they leave is compared.

#include "check.h"

enum { DEPTH = 1 << 16 };

static uint8_t key[64], iv[16], left[2][DEPTH];
static EVP_CIPHER_CTX *ctx, *copy;

static void first_key(void) { CHECK(EVP_CipherInit_ex2(ctx, NULL, key, iv, 1, NULL)); }
static void next_key(void) { CHECK(EVP_CipherInit_ex2(ctx, NULL, key, iv, 0, NULL)); }
static void duplicate(void) { CHECK(EVP_CIPHER_CTX_copy(copy, ctx)); }

// The control, which must be caught.
static void careless(void) {
    volatile uint8_t bytes[4096];
    for (int i = 0; i < 16; i++) bytes[i] = key[i];
    (void)bytes;
}

static void (*const steps[])(void) = {first_key, next_key, duplicate, careless};

// Makes the steps up to `last`, and keeps what that one leaves.
__attribute__((noinline)) static void run(const char *name, size_t last, uint8_t *kept) {
    ctx = context_for(name, "taes", 1), copy = EVP_CIPHER_CTX_new();
    for (size_t step = 0; step < last; step++) steps[step]();
    volatile uint8_t *below = (uint8_t *)__builtin_frame_address(0) - 128 - DEPTH;
    for (int i = 0; i < DEPTH; i++) below[i] = 0xa5;
    steps[last]();
    for (int i = 0; i < DEPTH; i++) kept[i] = below[i];
    EVP_CIPHER_CTX_free(ctx), EVP_CIPHER_CTX_free(copy);
}

// Words in which at least six bytes differ. Addresses on the heap differ in fewer.
static int differences(void) {
    int words = 0;
    for (int at = 0; at < DEPTH; at += 8) {
        int bytes = 0;
        for (int i = at; i < at + 8; i++) bytes += left[0][i] != left[1][i];
        words += bytes >= 6;
    }
    return words;
}

int main(void) {
    const char *names[] = {"T-AES-256", "AES-128-CBC", "AES-256-XTS", "AES-128-GCM", "AES-192-GCM", "AES-256-GCM"};
    load_providers();
    for (size_t name = 0; name < COUNT(names); name++)
        for (size_t step = 0; step < COUNT(steps); step++) {
            snprintf(trying, sizeof trying, "%s, step %zu", names[name], step);
            // The first run warms OpenSSL's caches, and is overwritten.
            for (int turn = 0; turn < 3; turn++) {
                for (size_t i = 0; i < sizeof key; i++) key[i] = (uint8_t)(i * i * 31 + i * 7 + 101 * turn);
                run(names[name], step, left[turn % 2]);
            }
            CHECK((differences() > 0) == (steps[step] == careless));
        }
    unload_providers();
    return EXIT_SUCCESS;
}
