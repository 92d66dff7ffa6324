// OpenSSL, by its cheapest calls: EVP_Cipher on a context that keeps its cipher and its key.

#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <stdio.h>

#include "job.h"

static const char *version(void) { return "OpenSSL " OPENSSL_VERSION_STR; }

static void *start(const struct job *j, const char *backend) {
    static const char *const modes[] = {"GCM", "XTS", "CTR", "CBC", NULL, "ECB", "GCM", "CBC", "CFB", "OFB", NULL};
    // This harness cannot limit OpenSSL to narrower registers than the CPU has.
    if (!modes[j->mode] || strcmp(backend, widest_backend())) return NULL;
    char name[32];
    snprintf(name, sizeof name, "AES-%zu-%s", 8 * j->key_len, modes[j->mode]);
    EVP_CIPHER_CTX *ctx = EVP_CIPHER_CTX_new();
    EVP_CipherInit_ex2(ctx, EVP_CIPHER_fetch(NULL, name, NULL), j->key, NULL, !j->decrypt, NULL);
    return ctx;
}

static bool run(void *ctx, struct job *j, size_t calls) {
    bool good = true;
    if (j->mode == KEY || j->mode == GCM_KEY) {
        REPEAT good &= EVP_CipherInit_ex2(ctx, NULL, j->key, NULL, -1, NULL);
        return good;
    }
    // It has no call for many messages.
    if (j->mode >= MANY_CBC) {
        REPEAT for (size_t at = 0; at < MANY * j->len; at += j->len) {
            good &= EVP_CipherInit_ex2(ctx, NULL, NULL, j->iv, -1, NULL);
            good &= EVP_Cipher(ctx, j->out + at, j->in + at, j->len) > 0;
        }
        return good;
    }
    OSSL_PARAM tags[2][2] = {
        {OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_AEAD_TAG, j->tags[0], 16), OSSL_PARAM_END},
        {OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_AEAD_TAG, j->tags[1], 16), OSSL_PARAM_END},
    };
    bool gcm = j->mode == GCM;
    REPEAT {
        good &= EVP_CipherInit_ex2(ctx, NULL, NULL, j->iv, -1, gcm && j->decrypt ? tags[call & 1] : NULL);
        if (gcm && j->aad_len) good &= EVP_Cipher(ctx, NULL, j->aad, j->aad_len) >= 0;
        good &= EVP_Cipher(ctx, j->out, j->in, j->len) > 0;
        if (gcm) good &= EVP_Cipher(ctx, NULL, NULL, 0) >= 0;
        if (gcm && !j->decrypt) good &= EVP_CIPHER_CTX_get_params(ctx, tags[0]);
    }
    return good;
}

const struct library OPENSSL = {version, start, run};
