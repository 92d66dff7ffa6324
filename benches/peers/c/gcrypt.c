#include <gcrypt.h>

#include "job.h"

static const char *version(void) {
    static char name[] = "libgcrypt " GCRYPT_VERSION;
    name[strcspn(name, "-")] = 0;
    return name;
}

static void *start(const struct job *j, const char *backend) {
    static const int modes[] = {
        [GCM] = GCRY_CIPHER_MODE_GCM, [XTS] = GCRY_CIPHER_MODE_XTS, [CTR] = GCRY_CIPHER_MODE_CTR,
        [CBC] = GCRY_CIPHER_MODE_CBC, [KEY] = GCRY_CIPHER_MODE_ECB, [GCM_KEY] = GCRY_CIPHER_MODE_GCM,
    };
    if (j->mode == TAES || j->mode >= MANY_CBC) return NULL;
    if (!gcry_control(GCRYCTL_INITIALIZATION_FINISHED_P)) {
        if (strcmp(backend, "vaes512")) gcry_control(GCRYCTL_DISABLE_HWF, "intel-avx512", NULL);
        if (!strcmp(backend, "aesni")) gcry_control(GCRYCTL_DISABLE_HWF, "intel-vaes-vpclmul", NULL);
        gcry_check_version(NULL);
        gcry_control(GCRYCTL_INITIALIZATION_FINISHED, 0);
    }
    gcry_cipher_hd_t cipher;
    gcry_cipher_open(&cipher, j->key_len == 16 ? GCRY_CIPHER_AES128 : GCRY_CIPHER_AES256, modes[j->mode], 0);
    gcry_cipher_setkey(cipher, j->key, j->mode == XTS ? 2 * j->key_len : j->key_len);
    return cipher;
}

static bool run(void *cipher, struct job *j, size_t calls) {
    gcry_error_t failed = 0;
    if (j->mode == KEY || j->mode == GCM_KEY) {
        REPEAT failed |= gcry_cipher_setkey(cipher, j->key, j->key_len);
        return !failed;
    }
    bool gcm = j->mode == GCM;
    REPEAT {
        failed |= j->mode == CTR ? gcry_cipher_setctr(cipher, j->iv, 16)
                                 : gcry_cipher_setiv(cipher, j->iv, gcm ? 12 : 16);
        if (gcm && j->aad_len) failed |= gcry_cipher_authenticate(cipher, j->aad, j->aad_len);
        failed |= j->decrypt ? gcry_cipher_decrypt(cipher, j->out, j->len, j->in, j->len)
                             : gcry_cipher_encrypt(cipher, j->out, j->len, j->in, j->len);
        if (gcm) {
            failed |= j->decrypt ? gcry_cipher_checktag(cipher, j->tags[call & 1], 16)
                                 : gcry_cipher_gettag(cipher, j->tags[0], 16);
        }
    }
    return !failed;
}

const struct library GCRYPT = {version, start, run};
