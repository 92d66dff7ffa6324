// Every function against the reference implementation and the standards, and then misused.

#include "board.h"

static const struct example {
    size_t key_len, len, iv_len, aad_len;
    const uint8_t *key, *iv, *aad, *plain, *block, *tweaked, *ctr, *cbc, *cmac, *gcm, *tag;
    const uint8_t *taes; // One ciphertext after another, for flags of 0 to 3.
} examples[] = {
#include "cases.h"
};

static taes_key key, other;
static taes_ctr ctr;
static taes_cbc cbc;
static taes_taes taes;
static taes_cmac cmac;
static taes_gcm gcm;
static uint8_t memory[300] __attribute__((aligned(4))), tag[16];
static uint8_t *const out = memory + 1; // Buffers need no alignment.

// Encrypts in two pieces, and decrypts in place.
#define BOTH_WAYS(mode, start, cipher, len, cut)                                   \
    OK(start);                                                                     \
    OK(taes_##mode##_encrypt(&mode, e->plain, out, cut));                          \
    OK(taes_##mode##_encrypt(&mode, e->plain + (cut), out + (cut), len - (cut)));  \
    SAME(out, cipher, len);                                                        \
    OK(start);                                                                     \
    OK(taes_##mode##_decrypt(&mode, out, out, len));                               \
    SAME(out, e->plain, len)

static void answers(const struct example *e) {
    size_t len = e->len, whole = len / 16 * 16, cut = len / 48 * 16, third = len / 3;
    OK(taes_key_init(e->key, e->key_len, &key));
    OK(taes_block_encrypt(&key, e->iv, out));
    SAME(out, e->block, 16);
    OK(taes_block_decrypt(&key, out, out));
    SAME(out, e->iv, 16);
    OK(taes_key_tweaked(&key, e->iv, 16, &other));
    OK(taes_block_encrypt(&other, e->iv, out));
    SAME(out, e->tweaked, 16);

    BOTH_WAYS(ctr, taes_ctr_init(&key, e->iv, 16, 0, &ctr), e->ctr, len, third);
    OK(taes_ctr_init(&key, e->iv, 16, third, &ctr));
    OK(taes_ctr_decrypt(&ctr, e->ctr + third, out, len - third));
    SAME(out, e->plain + third, len - third);
    BOTH_WAYS(cbc, taes_cbc_init(&key, e->iv, 16, &cbc), e->cbc, whole, cut);
    for (uint32_t flags = 0; flags < 4 && len >= 16; flags++) {
        const uint8_t *cipher = e->taes + flags * len;
        BOTH_WAYS(taes, taes_taes_init(&key, e->iv, 16, flags, 0, &taes), cipher, len, cut);
        OK(taes_taes_init(&key, e->iv, 16, flags, cut / 16, &taes));
        OK(taes_taes_decrypt(&taes, cipher + cut, out, len - cut));
        SAME(out, e->plain + cut, len - cut);
    }

    OK(taes_cmac_init(&key, 8, &cmac));
    OK(taes_cmac_update(&cmac, e->plain, third));
    OK(taes_cmac_update(&cmac, e->plain + third, len - third));
    OK(taes_cmac_finish(&cmac, tag));
    SAME(tag, e->cmac, 16);
    OK(taes_cmac_update(&cmac, e->plain, len));
    OK(taes_cmac_verify(&cmac, tag, 8));
    tag[7] ^= 1;
    OK(taes_cmac_update(&cmac, e->plain, len));
    REFUSED(TAG, taes_cmac_verify(&cmac, tag, 8));

    OK(taes_gcm_init(&key, 16, &gcm));
    OK(taes_gcm_encrypt(&gcm, e->iv, e->iv_len, e->aad, e->aad_len, e->plain, out, len, tag));
    SAME(tag, e->tag, 16);
    tag[15] ^= 1;
    REFUSED(TAG, taes_gcm_decrypt(&gcm, e->iv, e->iv_len, e->aad, e->aad_len, out, out, len, tag, 16));
    SAME(out, e->gcm, len);
    OK(taes_gcm_decrypt(&gcm, e->iv, e->iv_len, e->aad, e->aad_len, out, out, len, e->tag, 16));
    SAME(out, e->plain, len);
}

static void fips_197(void) {
    uint8_t bytes[16];
    for (int i = 0; i < 16; i++) bytes[i] = i, out[i] = 0x11 * i;
    OK(taes_key_init(bytes, 16, &key));
    OK(taes_block_encrypt(&key, out, out));
    SAME(out, "\x69\xc4\xe0\xd8\x6a\x7b\x04\x30\xd8\xcd\xb7\x80\x70\xb4\xc5\x5a", 16);
}

static void misuse(const uint8_t *any) {
    REFUSED(NULL, taes_key_init(any, 16, NULL));
    REFUSED(KEY_LENGTH, taes_key_init(any, 15, &key));
    REFUSED(NULL, taes_block_encrypt(&key, any, out));
    OK(taes_key_init(any, 16, &key));
    REFUSED(OVERLAP, taes_key_tweaked(&key, any, 16, &key));
    REFUSED(IV_LENGTH, taes_ctr_init(&key, any, 12, 0, &ctr));
    REFUSED(NULL, taes_ctr_encrypt(&ctr, out, out, 1));
    OK(taes_ctr_init(&key, any, 16, 0, &ctr));
    OK(taes_ctr_encrypt(&ctr, NULL, NULL, 0));
    REFUSED(OVERLAP, taes_ctr_encrypt(&ctr, out, out + 1, 2));
    REFUSED(TOO_LONG, taes_ctr_encrypt(&ctr, out, out, (size_t)-1));
    REFUSED(DIRECTION, taes_ctr_decrypt(&ctr, out, out, 1));
    OK(taes_cbc_init(&key, any, 16, &cbc));
    REFUSED(PARTIAL_BLOCK, taes_cbc_encrypt(&cbc, out, out, 17));
    REFUSED(FLAGS, taes_taes_init(&key, any, 16, 4, 0, &taes));
    OK(taes_taes_init(&key, any, 16, 0, 0, &taes));
    REFUSED(TOO_SHORT, taes_taes_encrypt(&taes, out, out, 15));
    OK(taes_taes_encrypt(&taes, out, out, 17));
    REFUSED(FINISHED, taes_taes_encrypt(&taes, out, out, 16));
    REFUSED(TAG_LENGTH, taes_cmac_verify(&cmac, tag, 4));
    REFUSED(TAG_LENGTH, taes_gcm_decrypt(&gcm, any, 12, NULL, 0, NULL, NULL, 0, tag, 12));
    REFUSED(IV_LENGTH, taes_gcm_encrypt(&gcm, NULL, 0, NULL, 0, NULL, NULL, 0, tag));
    SAME(taes_status_message(TAES_OK), "success", 8);

    taes_key_wipe(NULL);
    taes_key_wipe(&key);
    REFUSED(NULL, taes_ctr_encrypt(&ctr, out, out, 1));
    taes_gcm_wipe(&gcm);
    for (size_t i = 0; i < sizeof key / 8; i++) CHECK(key.opaque[i] == 0);
    for (size_t i = 0; i < sizeof gcm / 8; i++) CHECK(gcm.opaque[i] == 0);
}

// Whether the 4 KiB below the caller's frame hold the first word of `secret`.
__attribute__((noinline)) static int on_stack(const uint8_t *secret) {
    const volatile uint8_t *at = (uint8_t *)__builtin_frame_address(0) - 4096;
    for (int i = 0; i < 4096 - 64; i++, at++) {
        if (at[0] == secret[0] && at[1] == secret[1] && at[2] == secret[2] && at[3] == secret[3]) return 1;
    }
    return 0;
}

__attribute__((noinline)) static void litter(const uint8_t *secret) {
    volatile uint8_t copy[256];
    for (int i = 0; i < 256; i++) copy[i] = secret[i % 4];
    (void)copy;
}

static void no_key_is_left_on_the_stack(const uint8_t *secret) {
    static uint8_t first_row[4]; // `compact` keeps its round keys by rows.
    for (int i = 0; i < 4; i++) first_row[i] = secret[4 * i];
    OK(taes_key_init(secret, 16, &key));
    CHECK(!on_stack(secret));
    OK(taes_key_tweaked(&key, tag, 16, &other));
    CHECK(!on_stack(secret));
    OK(taes_gcm_init(&key, 16, &gcm));
    CHECK(!on_stack(secret));
    OK(taes_block_encrypt(&key, tag, out));
    CHECK(!on_stack(secret) && !on_stack(first_row));
    litter(secret);
    CHECK(on_stack(secret));
}

// Starts a context over a blank stack, and returns a hash of the 4 KiB that this leaves.
__attribute__((noinline)) static uint32_t stack_after(taes_status (*start)(void)) {
    volatile uint8_t *const bottom = (uint8_t *)__builtin_frame_address(0) - 4096;
    for (int i = 0; i < 4096 - 64; i++) bottom[i] = 0;
    OK(start());
    uint32_t hash = 0;
    for (int i = 0; i < 4096 - 256; i++) hash = 31 * hash + bottom[i];
    return hash;
}

static taes_status start_cmac(void) { return taes_cmac_init(&key, 16, &cmac); }
static taes_status start_gcm(void) { return taes_gcm_init(&key, 16, &gcm); }

// The hash leaves out the frames nearest the caller, which hold this test's own registers.
static void no_subkey_is_left_on_the_stack(taes_status (*start)(void)) {
    OK(taes_key_init(BYTES("one secret key.."), 16, &key));
    uint32_t first = stack_after(start);
    OK(taes_key_init(BYTES("and another one."), 16, &key));
    CHECK(stack_after(start) == first);
}

static void test(void) {
    no_subkey_is_left_on_the_stack(start_cmac);
    no_subkey_is_left_on_the_stack(start_gcm);
    no_key_is_left_on_the_stack(BYTES("Zq7#a secret key"));
    fips_197();
    CHECK(sizeof examples / sizeof *examples == 42);
    for (int i = 0; i < 42; i++) answers(&examples[i]);
    misuse(examples[0].key);
}
