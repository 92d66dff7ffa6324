// Decrypts TLS's CBC records under valgrind, with their bytes marked undefined, so that it reports
// each branch and each address that depends on the plaintext. It calls the provider directly, since
// libcrypto itself compares the secret length with INT_MAX.

#include <openssl/core_dispatch.h>
#include <valgrind/memcheck.h>

#include "check.h"

static const OSSL_DISPATCH *function(int number) {
    int no_cache;
    const OSSL_ALGORITHM *cipher = OSSL_PROVIDER_query_operation(providers[1], OSSL_OP_CIPHER, &no_cache);
    while (!strstr(cipher->algorithm_names, "AES-256-CBC")) cipher++;
    const OSSL_DISPATCH *entry = cipher->implementation;
    while (entry->function_id != number) entry++;
    return entry;
}

static int is_secret(const void *bytes) {
    uint8_t undefined = 0;
    return VALGRIND_GET_VBITS(bytes, &undefined, 1) == 1 && undefined;
}

// Returns the number of valgrind's reports.
static unsigned leaks(unsigned version, size_t mac_len, size_t len) {
    uint8_t key[32] = {1}, iv[16] = {2}, record[1024] = {3}, *mac;
    size_t text_len;
    OSSL_PARAM settings[] = {OSSL_PARAM_uint("tls-version", &version), OSSL_PARAM_size_t("tls-mac-size", &mac_len), {0}};
    OSSL_PARAM question[] = {OSSL_PARAM_octet_ptr("tls-mac", &mac, mac_len), {0}};
    unsigned before = VALGRIND_COUNT_ERRORS;
    VALGRIND_MAKE_MEM_UNDEFINED(key, sizeof key);
    VALGRIND_MAKE_MEM_UNDEFINED(record, len);

    void *ctx = OSSL_FUNC_cipher_newctx(function(OSSL_FUNC_CIPHER_NEWCTX))(OSSL_PROVIDER_get0_provider_ctx(providers[1]));
    CHECK(OSSL_FUNC_cipher_decrypt_init(function(OSSL_FUNC_CIPHER_DECRYPT_INIT))(ctx, key, 32, iv, 16, settings));
    int sound = OSSL_FUNC_cipher_update(function(OSSL_FUNC_CIPHER_UPDATE))(ctx, record, &text_len, len, record, len);
    if (mac_len) {
        CHECK(sound && OSSL_FUNC_cipher_get_ctx_params(function(OSSL_FUNC_CIPHER_GET_CTX_PARAMS))(ctx, question));
        CHECK(is_secret(&text_len) && is_secret(mac));
    }
    OSSL_FUNC_cipher_freectx(function(OSSL_FUNC_CIPHER_FREECTX))(ctx);
    return VALGRIND_COUNT_ERRORS - before;
}

int main(void) {
    const unsigned versions[] = {0x300, 0x301, 0x303, 0xfefd};
    const size_t mac_lens[] = {16, 20, 32, 48};
    CHECK(RUNNING_ON_VALGRIND);
    load_providers();
    for (size_t v = 0; v < COUNT(versions); v++)
        for (size_t m = 0; m < COUNT(mac_lens); m++)
            for (size_t len = 80; len <= 400; len += 16) {
                snprintf(trying, sizeof trying, "version %x, MAC of %zu, %zu bytes", versions[v], mac_lens[m], len);
                CHECK(leaks(versions[v], mac_lens[m], len) == 0);
            }
    // The control: with the MAC outside the encryption, the verdict is public, and must be caught.
    CHECK(leaks(0x303, 0, 80) > 0);
    unload_providers();
    return EXIT_SUCCESS;
}
