// What cannot be compared with the default provider: T-AES's errors, the calls on which that provider
// gives garbage or crashes, the limits that are too slow to meet at random, and what is left in memory.
// It needs AddressSanitizer, whose hooks show each block as it is freed.

#include <openssl/proverr.h>

#include "check.h"

int __sanitizer_install_malloc_and_free_hooks(void (*)(const volatile void *, size_t),
                                              void (*)(const volatile void *));
size_t __sanitizer_get_allocated_size(const volatile void *);

// The last entry on the queue has OpenSSL's `reason`, and advice with these `words`.
#define REFUSED(reason, words, call)                                                         \
    do {                                                                                     \
        const char *advice;                                                                  \
        CHECK((call) <= 0);                                                                  \
        CHECK(ERR_peek_last_error_data(&advice, NULL) == ERR_PACK(ERR_LIB_PROV, 0, reason)); \
        CHECK(strstr(advice, words));                                                        \
        ERR_clear_error();                                                                   \
    } while (0)

#define FAILED(words, call) REFUSED(PROV_R_CIPHER_OPERATION_FAILED, words, call)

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

static void t_aes(void) {
    start("T-AES-128", NULL, zeros, 1);
    REFUSED(PROV_R_NO_KEY_SET, "no key", EVP_CipherUpdate(ctx, out, &len, zeros, 16));
    start("T-AES-128", key, NULL, 1);
    FAILED("tweak", EVP_CipherUpdate(ctx, out, &len, zeros, 16));
    start("T-AES-128", key, zeros, 1);
    CHECK(EVP_CipherUpdate(ctx, out, &len, zeros, 15));
    REFUSED(PROV_R_WRONG_FINAL_BLOCK_LENGTH, "at least 16", EVP_CipherFinal_ex(ctx, out, &len));
    CHECK(EVP_CipherUpdate(ctx, out, &len, zeros, 2));
    FAILED("held", EVP_Cipher(ctx, out, zeros, 16));
    CHECK(EVP_CipherFinal_ex(ctx, out, &len) && len == 17);
    FAILED("ended", EVP_CipherUpdate(ctx, out, &len, zeros, 64));
}

static void without_tag(void) {
    const char *names[] = {"AES-128-CBC", "AES-128-CTR", "T-AES-128"};
    for (size_t i = 0; i < COUNT(names); i++) {
        start(names[i], key, zeros, 0);
        REFUSED(PROV_R_OUTPUT_BUFFER_TOO_SMALL, "NULL", EVP_CipherUpdate(ctx, NULL, &len, zeros, 33));
        REFUSED(PROV_R_INVALID_INPUT_LENGTH, "NULL", EVP_CipherUpdate(ctx, out, &len, NULL, 33));
        REFUSED(PROV_R_FAILED_TO_GET_PARAMETER, "past the end", set("num", 16));
        CHECK(!EVP_CipherUpdate(ctx, out, &len, zeros, -16));
        ERR_clear_error();
    }

    start("AES-128-CBC", key, zeros, 0);
    REFUSED(PROV_R_WRONG_FINAL_BLOCK_LENGTH, "needs padding", EVP_Cipher(ctx, out, zeros, 17));
    CHECK(set("tls-version", 0x303));
    FAILED("TLS record", EVP_CipherUpdate(ctx, out, &len, out, 0));
    CHECK(set("tls-mac-size", 65));
    FAILED("TLS record", EVP_CipherUpdate(ctx, out, &len, out, 128));

    // A key serves both directions.
    const char *directed[] = {"AES-128-ECB", "AES-128-CBC", "AES-128-XTS"};
    for (size_t i = 0; i < COUNT(directed); i++) {
        start(directed[i], key, zeros, 1);
        CHECK(EVP_Cipher(ctx, out, key, 32) == 32 && EVP_CipherInit_ex2(ctx, NULL, NULL, NULL, 0, NULL));
        CHECK(EVP_Cipher(ctx, out, out, 32) == 32 && memcmp(out, key, 32) == 0);
    }

    uint8_t *unit = calloc((16 << 20) + 1, 1);
    REFUSED(PROV_R_XTS_DATA_UNIT_IS_TOO_LARGE, "16 MiB", EVP_Cipher(ctx, unit, unit, (16 << 20) + 1));
    CHECK(EVP_CipherUpdate(ctx, unit, &len, unit, 16 << 20));
    free(unit);
}

static int says_drawn(int expected) {
    int drawn = -1;
    CHECK(EVP_CIPHER_CTX_get_params(ctx, (OSSL_PARAM[]){OSSL_PARAM_int("iv-generated", &drawn), OSSL_PARAM_END}));
    return drawn == (OPENSSL_VERSION_PREREQ(3, 4) ? expected : -1);
}

static void gcm(void) {
    start("AES-128-GCM", key, NULL, 0);
    REFUSED(PROV_R_FAILED_TO_GET_PARAMETER, "fixed part", control(EVP_CTRL_GCM_SET_IV_FIXED, 150, zeros));
    REFUSED(PROV_R_FAILED_TO_GET_PARAMETER, "octet string", control(EVP_CTRL_GCM_SET_IV_FIXED, 4, NULL));
    REFUSED(PROV_R_FAILED_TO_GET_PARAMETER, "octet string", control(EVP_CTRL_AEAD_TLS1_AAD, 13, NULL));
    CHECK(control(EVP_CTRL_GCM_SET_IV_FIXED, 4, zeros) && !control(EVP_CTRL_GCM_SET_IV_INV, 13, zeros));
    CHECK(set("ivlen", 7) && !control(EVP_CTRL_GCM_IV_GEN, 7, out));

    // A wrong tag ends the message, so that no second one can be tried.
    uint8_t tag[16];
    start("AES-128-GCM", key, zeros, 1);
    CHECK(EVP_CipherFinal_ex(ctx, out, &len) && control(EVP_CTRL_AEAD_GET_TAG, 16, tag));
    start("AES-128-GCM", key, zeros, 0);
    CHECK(control(EVP_CTRL_AEAD_SET_TAG, 16, zeros) && !EVP_CipherFinal_ex(ctx, out, &len));
    CHECK(control(EVP_CTRL_AEAD_SET_TAG, 16, tag) && !EVP_CipherFinal_ex(ctx, out, &len) && !ERR_peek_error());
    FAILED("no unused IV", EVP_CipherUpdate(ctx, out, &len, zeros, 1));
    // A missing one does not.
    start("AES-128-GCM", key, zeros, 0);
    CHECK(!EVP_CipherFinal_ex(ctx, out, &len));
    CHECK(control(EVP_CTRL_AEAD_SET_TAG, 16, tag) && EVP_CipherFinal_ex(ctx, out, &len));
    ERR_clear_error();

    start("AES-128-GCM", key, zeros, 1);
    CHECK(EVP_CipherUpdate(ctx, out, &len, zeros, 1) && EVP_CipherInit_ex2(ctx, NULL, key, NULL, 1, NULL));
    FAILED("no unused IV", EVP_CipherUpdate(ctx, out, &len, zeros, 1));

    // Without an IV, encryption draws one and uses it.
    uint8_t drawn[2][12], text[16];
    for (int i = 0; i < 2; i++) {
        start("AES-128-GCM", key, NULL, 1);
        CHECK(EVP_CipherUpdate(ctx, text, &len, zeros, 16));
        CHECK(EVP_CIPHER_CTX_get_original_iv(ctx, drawn[i], 12) && says_drawn(1));
    }
    CHECK(memcmp(drawn[0], drawn[1], 12) != 0);
    CHECK(EVP_CipherInit_ex2(ctx, NULL, NULL, drawn[1], 1, NULL) && says_drawn(0));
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
#if OPENSSL_VERSION_PREREQ(3, 5)
    EVP_SKEY_free(EVP_SKEY_import_raw_key(NULL, "AES", key, 32, "provider=taes"));
    CHECK(leftovers == 0);
#endif
    // The control: a copy that nobody wipes is found.
    OPENSSL_free(OPENSSL_memdup(key, 8));
    CHECK(leftovers == 1);
}

int main(void) {
    for (size_t i = 0; i < sizeof key; i++) key[i] = (uint8_t)(i * i * 31 + i * 7 + 101);
    load_providers();
    wiping();
    t_aes();
    without_tag();
    gcm();
    EVP_CIPHER_CTX_free(ctx);
    unload_providers();
    return EXIT_SUCCESS;
}
