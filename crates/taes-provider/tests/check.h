// What the provider's C tests share. A failed check prints its line and ends the program.

#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/provider.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// What is being tried, for the message.
static char trying[80];

#define CHECK(condition)                                                                 \
    do {                                                                                 \
        if (!(condition)) {                                                              \
            fprintf(stderr, "%s:%d: %s (%s)\n", __FILE__, __LINE__, #condition, trying); \
            ERR_print_errors_fp(stderr);                                                 \
            exit(EXIT_FAILURE);                                                          \
        }                                                                                \
    } while (0)

#define COUNT(array) (sizeof(array) / sizeof *(array))

static OSSL_PROVIDER *providers[2];

static inline void load_providers(void) {
    CHECK((providers[0] = OSSL_PROVIDER_load(NULL, "default")));
    CHECK((providers[1] = OSSL_PROVIDER_load(NULL, "taes")));
}

static inline void unload_providers(void) {
    CHECK(OSSL_PROVIDER_unload(providers[1]) && OSSL_PROVIDER_unload(providers[0]));
    OPENSSL_cleanup();
}

// A context with the cipher, and as yet no key.
static inline EVP_CIPHER_CTX *context_for(const char *name, const char *provider, int encrypt) {
    char query[32];
    snprintf(query, sizeof query, "provider=%s", provider);
    EVP_CIPHER *cipher = EVP_CIPHER_fetch(NULL, name, query);
    EVP_CIPHER_CTX *ctx = EVP_CIPHER_CTX_new();
    CHECK(cipher && EVP_CipherInit_ex2(ctx, cipher, NULL, NULL, encrypt, NULL));
    CHECK(strcmp(OSSL_PROVIDER_get0_name(EVP_CIPHER_get0_provider(cipher)), provider) == 0);
    EVP_CIPHER_free(cipher);
    return ctx;
}
