// What the provider refuses, each with its reason, and what it leaves in memory.
// It needs AddressSanitizer, whose hooks show each block as it is freed.

#include "check.h"

int __sanitizer_install_malloc_and_free_hooks(void (*)(const volatile void *, size_t),
                                              void (*)(const volatile void *));
size_t __sanitizer_get_allocated_size(const volatile void *);

#define REFUSED(words, call)                                                        \
    do {                                                                            \
        CHECK((call) <= 0);                                                         \
        const char *reason = ERR_reason_error_string(ERR_peek_error());             \
        CHECK(reason && strstr(reason, words));                                     \
        CHECK(strcmp(ERR_lib_error_string(ERR_peek_error()), "taes") == 0);         \
        ERR_clear_error();                                                          \
    } while (0)

static uint8_t key[64], zeros[160], out[160];
static int len;
static EVP_CIPHER_CTX *ctx;

static void start(const char *name, const uint8_t *with_key, const uint8_t *iv, int encrypt) {
    EVP_CIPHER_CTX_free(ctx);
    snprintf(trying, sizeof trying, "%s", name);
    ctx = context_for(name, "taes", encrypt);
    CHECK(EVP_CipherInit_ex2(ctx, NULL, with_key, iv, encrypt, NULL));
}

static int set(const char *name, int number) {
    OSSL_PARAM params[] = {OSSL_PARAM_int(name, &number), OSSL_PARAM_END};
    return EVP_CIPHER_CTX_set_params(ctx, params);
}

static int control(int command, int size, void *bytes) {
    return EVP_CIPHER_CTX_ctrl(ctx, command, size, bytes);
}

static void parameters(void) {
    start("AES-128-CBC", key, zeros, 1);
    REFUSED("TLS records", set("tls-version", 0x303));
    REFUSED("TLS records", set("tls-mac-size", 20));
    REFUSED("not serve", set("use-bits", 1));
    REFUSED("not serve", set("num", 3));
    REFUSED("wrong length", set("keylen", 32));
    REFUSED("right type", set("padding", -1));
    REFUSED("not serve", control(EVP_CTRL_AEAD_GET_TAG, 16, out));
    REFUSED("too small", EVP_CIPHER_CTX_get_updated_iv(ctx, out, 15));
    CHECK(set("keylen", 16) && set("num", 0));

    OSSL_PARAM stealing[] = {OSSL_PARAM_utf8_string("cts_mode", "CS1", 3), OSSL_PARAM_END};
    REFUSED("not serve", EVP_CipherInit_ex2(ctx, NULL, key, zeros, 1, stealing));
    const char *detail;
    CHECK(!set("100%s\n", 1) && ERR_peek_error_data(&detail, NULL));
    CHECK(strcmp(detail, "parameter 100%s\\n") == 0);
    ERR_clear_error();
}

static void lengths(void) {
    start("AES-128-CBC", NULL, zeros, 0);
    REFUSED("no key", EVP_CipherUpdate(ctx, out, &len, zeros, 16));
    start("AES-128-CBC", key, zeros, 0);
    REFUSED("NULL", EVP_CipherUpdate(ctx, NULL, &len, zeros, 32));
    REFUSED("NULL", EVP_CipherUpdate(ctx, out, &len, NULL, 32));
    CHECK(!EVP_CipherUpdate(ctx, out, &len, zeros, -16));
    ERR_clear_error();
    REFUSED("final block", EVP_Cipher(ctx, out, zeros, 17));
    REFUSED("final block", EVP_CipherFinal_ex(ctx, out, &len));
    CHECK(EVP_CipherUpdate(ctx, out, &len, zeros, 16));
    REFUSED("bad decrypt", EVP_CipherFinal_ex(ctx, out, &len));

    start("T-AES-128", key, NULL, 1);
    REFUSED("tweak", EVP_CipherUpdate(ctx, out, &len, zeros, 16));
    start("T-AES-128", key, zeros, 1);
    CHECK(EVP_CipherUpdate(ctx, out, &len, zeros, 17));
    REFUSED("held", EVP_Cipher(ctx, out, zeros, 16));
    CHECK(EVP_CipherFinal_ex(ctx, out, &len) && len == 17);
    REFUSED("ended", EVP_CipherUpdate(ctx, out, &len, zeros, 64));

    start("AES-128-XTS", key, zeros, 1);
    uint8_t *unit = calloc((16 << 20) + 1, 1);
    REFUSED("16 MiB", EVP_CipherUpdate(ctx, unit, &len, unit, (16 << 20) + 1));
    CHECK(EVP_CipherUpdate(ctx, unit, &len, unit, 16 << 20));
    free(unit);
    REFUSED("halves", EVP_CipherInit_ex2(ctx, NULL, zeros, NULL, 1, NULL));
    REFUSED("no key", EVP_CipherUpdate(ctx, out, &len, zeros, 16));
    CHECK(EVP_CipherInit_ex2(ctx, NULL, zeros, NULL, 0, NULL));
}

static void gcm(void) {
    start("AES-128-GCM", key, NULL, 0);
    REFUSED("no unused IV", EVP_CipherUpdate(ctx, out, &len, zeros, 1));
    REFUSED("wrong length", set("ivlen", 129));
    REFUSED("1 to 16", control(EVP_CTRL_AEAD_SET_TAG, 17, zeros));
    REFUSED("1 to 16", control(EVP_CTRL_AEAD_SET_TAG, 0, zeros));
    REFUSED("fixed part", control(EVP_CTRL_GCM_SET_IV_FIXED, 5, zeros));
    REFUSED("fixed part", control(EVP_CTRL_GCM_IV_GEN, 8, out));
    CHECK(control(EVP_CTRL_GCM_SET_IV_FIXED, 4, zeros));
    REFUSED("fixed part", control(EVP_CTRL_GCM_SET_IV_INV, 13, zeros));
    REFUSED("TLS record", control(EVP_CTRL_AEAD_TLS1_AAD, 13, zeros));
    REFUSED("not serve", set("tls-mac-size", 20));
    REFUSED("no tag", EVP_CipherFinal_ex(ctx, out, &len));
    CHECK(control(EVP_CTRL_AEAD_SET_TAG, 16, zeros));
    REFUSED("does not match", EVP_CipherFinal_ex(ctx, out, &len));

    // Neither a tag of the last message nor its IV serves the next.
    start("AES-128-GCM", key, zeros, 1);
    CHECK(EVP_CipherFinal_ex(ctx, out, &len) && EVP_CipherInit_ex2(ctx, NULL, NULL, key, 1, NULL));
    CHECK(EVP_CipherUpdate(ctx, out, &len, zeros, 1));
    REFUSED("no tag", control(EVP_CTRL_AEAD_GET_TAG, 16, out));
    CHECK(EVP_CipherInit_ex2(ctx, NULL, key, NULL, 1, NULL));
    REFUSED("no unused IV", EVP_CipherUpdate(ctx, out, &len, zeros, 1));

    // Without an IV, encryption draws one and uses it.
    uint8_t drawn[2][12], text[16];
    for (int i = 0; i < 2; i++) {
        start("AES-128-GCM", key, NULL, 1);
        CHECK(EVP_CipherUpdate(ctx, text, &len, zeros, 16));
        CHECK(EVP_CIPHER_CTX_get_original_iv(ctx, drawn[i], 12));
    }
    CHECK(memcmp(drawn[0], drawn[1], 12) != 0);
    start("AES-128-GCM", key, drawn[1], 1);
    CHECK(EVP_CipherUpdate(ctx, out, &len, zeros, 16) && memcmp(out, text, 16) == 0);
}

static int leftovers;

// Each key schedule begins with its key, and XTS's second with the key's second half. After those
// comes the middle of GCM's hash key as the library keeps it: doubled, and little-endian.
static uint8_t secrets[sizeof key + 8];

static void note_secrets(void) {
    memcpy(secrets, key, sizeof key);
    EVP_CIPHER_CTX *ecb = context_for("AES-256-ECB", "default", 1);
    CHECK(EVP_CipherInit_ex2(ecb, NULL, key, NULL, 1, NULL) && EVP_Cipher(ecb, out, zeros, 16) > 0);
    for (int i = 0; i < 8; i++) secrets[sizeof key + i] = (uint8_t)(out[8 - i] << 1 | out[9 - i] >> 7);
    EVP_CIPHER_CTX_free(ecb);
}

__attribute__((no_sanitize_address)) static void search(const volatile uint8_t *bytes, size_t size) {
    for (size_t at = 0; at + 8 <= size; at++)
        for (const uint8_t *part = secrets; part < secrets + sizeof secrets; part += 8) {
            size_t same = 0;
            while (same < 8 && bytes[at + same] == part[same]) same++;
            leftovers += same == 8;
        }
}

static void on_malloc(const volatile void *block, size_t size) { (void)block, (void)size; }

static void on_free(const volatile void *block) { search(block, __sanitizer_get_allocated_size(block)); }

__attribute__((noinline, no_sanitize_address)) static void search_stack(void) {
    search((uint8_t *)__builtin_frame_address(0) - 65536, 65536);
}

static void wiping(void) {
    const char *names[] = {"T-AES-256", "AES-128-CBC", "AES-192-CTR", "AES-256-XTS", "AES-256-GCM"};
    note_secrets();
    CHECK(__sanitizer_install_malloc_and_free_hooks(on_malloc, on_free));
    for (size_t i = 0; i < COUNT(names); i++) {
        start(names[i], key, zeros, 1);
        search_stack();
        EVP_CIPHER_CTX *copy = EVP_CIPHER_CTX_new();
        CHECK(EVP_CIPHER_CTX_copy(copy, ctx));
        search_stack();
        // As plaintext, the key is also among the bytes that are held back.
        CHECK(EVP_CipherUpdate(copy, out, &len, key, 16));
        CHECK(EVP_CipherInit_ex2(ctx, NULL, key, zeros, 0, NULL));
        EVP_CIPHER_CTX_free(copy), EVP_CIPHER_CTX_free(ctx), ctx = NULL;
        CHECK(leftovers == 0);
    }
    // The control: a copy that nobody wipes is found.
    OPENSSL_free(OPENSSL_memdup(key, 8));
    CHECK(leftovers == 1);
}

int main(void) {
    for (size_t i = 0; i < sizeof key; i++) key[i] = (uint8_t)(i * i * 31 + i * 7 + 101);
    load_providers();
    wiping();
    parameters();
    lengths();
    gcm();
    EVP_CIPHER_CTX_free(ctx);
    unload_providers();
    return EXIT_SUCCESS;
}
