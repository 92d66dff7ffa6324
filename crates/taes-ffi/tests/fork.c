// A forked child cannot encrypt under its parent's IV, and can do all else.

#define _POSIX_C_SOURCE 200809L
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"

static const uint8_t secret_bytes[32] = {1}, iv[16] = {2};
static uint8_t data[64], out[128];
static size_t len, stored;

static ptrdiff_t count_bytes(void *user, const uint8_t *bytes, size_t count) {
    (void)user, (void)bytes;
    stored += count;
    return (ptrdiff_t)count;
}

int main(void) {
    taes_key *key;
    taes_secret *secret;
    taes_writer *writer;
    taes_gcm *gcm;
    taes_gcm_encryptor *encryptor;
    taes_mode *with_iv[5], *ecb, *mode;
    taes_stream *encrypting, *decrypting;
    OK(taes_key_new(secret_bytes, 32, NULL, &key));
    OK(taes_secret_key(secret_bytes, 32, &secret));
    OK(taes_writer_new(secret, NULL, 0, count_bytes, NULL, &writer));
    OK(taes_gcm_new(key, 16, &gcm));
    OK(taes_gcm_encryptor_new(gcm, iv, 12, NULL, 0, &encryptor));
    OK(taes_mode_cbc(key, iv, 16, &with_iv[0]));
    OK(taes_mode_cfb(key, iv, 16, &with_iv[1]));
    OK(taes_mode_cfb8(key, iv, 16, &with_iv[2]));
    OK(taes_mode_ofb(key, iv, 16, &with_iv[3]));
    OK(taes_mode_ctr(key, iv, 16, 0, &with_iv[4]));
    OK(taes_mode_ecb(key, &ecb));
    OK(taes_mode_ctr(key, iv, 16, 0, &mode));
    OK(taes_stream_new(&mode, TAES_ENCRYPT, &encrypting));
    OK(taes_mode_ctr(key, iv, 16, 0, &mode));
    OK(taes_stream_new(&mode, TAES_DECRYPT, &decrypting));

    pid_t child = fork();
    CHECK(child >= 0);
    taes_status expected = child == 0 ? TAES_ERROR_FORKED : TAES_OK;
    CHECK(taes_writer_write(writer, data, 1) == expected);
    CHECK(taes_writer_finish(writer) == expected);
    CHECK(stored == (child == 0 ? 64 : 64 + 1 + 16));
    CHECK(taes_gcm_encryptor_update(encryptor, data, out, 16) == expected);
    CHECK(taes_gcm_encryptor_finish(encryptor, out) == expected);
    CHECK(taes_stream_update(encrypting, data, 16, out, sizeof out, &len) == expected);
    CHECK(taes_stream_finish(encrypting, out, sizeof out, &len) == expected);
    for (int i = 0; i < 5; i++) {
        REFUSED(IV_LENGTH, taes_mode_restart(with_iv[i], iv, 15));
        CHECK(taes_mode_encrypt(with_iv[i], data, out, 16) == expected);
        if (child == 0) OK(taes_mode_decrypt(with_iv[i], data, out, 16));
        OK(taes_mode_restart(with_iv[i], data, 16));
        OK(taes_mode_encrypt(with_iv[i], data, out, 16));
        taes_mode_free(with_iv[i]);
    }
    OK(taes_mode_encrypt(ecb, data, out, 16));
    OK(taes_stream_update(decrypting, data, 16, out, sizeof out, &len));
    OK(taes_seal(secret, NULL, 0, data, 16, out, sizeof out, &len));

    taes_stream_free(encrypting);
    taes_stream_free(decrypting);
    taes_mode_free(ecb);
    taes_gcm_encryptor_free(encryptor);
    taes_gcm_free(gcm);
    taes_writer_free(writer);
    taes_secret_free(secret);
    taes_key_free(key);
    int status = 0;
    if (child > 0) CHECK(waitpid(child, &status, 0) == child && status == 0);
    return EXIT_SUCCESS;
}
