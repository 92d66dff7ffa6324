// The work of `openssl speed -evp NAME -bytes 16384 -seconds 1`, through the C interface.
// Usage: direct NAME [-decrypt]. It prints bytes per second of CPU time.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <taes.h>
#include <time.h>

enum { LEN = 16384, BATCH = 1024 };

static void check(taes_status status) {
    if (status != TAES_OK) fprintf(stderr, "direct: %s\n", taes_status_message(status)), exit(EXIT_FAILURE);
}

int main(int argc, char **argv) {
    char name[8] = "T-AES";
    int bits, decrypt = argc > 2;
    if (argc < 2 || (sscanf(argv[1], "T-AES-%d", &bits) < 1 && sscanf(argv[1], "AES-%d-%7s", &bits, name) < 2))
        return EXIT_FAILURE;

    const uint8_t secret[33] = {1}, iv[16] = {2}, aad[13] = {3};
    taes_key *key, *second;
    taes_mode *mode = NULL;
    taes_gcm *gcm = NULL;
    check(taes_key_new(secret, bits / 8, NULL, &key));
    check(taes_key_new(secret + 1, bits / 8, NULL, &second));
    if (!strcmp(name, "T-AES")) check(taes_mode_taes(key, iv, 16, 0, 0, &mode));
    if (!strcmp(name, "ECB")) check(taes_mode_ecb(key, &mode));
    if (!strcmp(name, "CBC")) check(taes_mode_cbc(key, iv, 16, &mode));
    if (!strcmp(name, "CFB")) check(taes_mode_cfb(key, iv, 16, &mode));
    if (!strcmp(name, "CFB8")) check(taes_mode_cfb8(key, iv, 16, &mode));
    if (!strcmp(name, "OFB")) check(taes_mode_ofb(key, iv, 16, &mode));
    if (!strcmp(name, "CTR")) check(taes_mode_ctr(key, iv, 16, 0, &mode));
    if (!strcmp(name, "XTS")) check(taes_mode_xts(key, second, LEN, 0, &mode));
    if (!strcmp(name, "GCM")) check(taes_gcm_new(key, 16, &gcm));

    // On the heap, like OpenSSL's buffers. GCM decrypts out of place, so that its tag stays valid.
    uint8_t *data = calloc(LEN, 1), *opened = calloc(LEN, 1), tag[16];
    if (gcm) check(taes_gcm_encrypt(gcm, iv, 12, aad, sizeof aad, data, data, LEN, tag));
    double bytes = 0;
    clock_t start = clock(), spent;
    for (; (spent = clock() - start) < CLOCKS_PER_SEC; bytes += BATCH * LEN)
        for (int call = 0; call < BATCH; call++) {
            // `openssl speed` gives GCM its key anew for each message.
            if (gcm) {
                taes_gcm_free(gcm), taes_key_free(key);
                check(taes_key_new(secret, bits / 8, NULL, &key));
                check(taes_gcm_new(key, 16, &gcm));
            }
            if (!gcm) check((decrypt ? taes_mode_decrypt : taes_mode_encrypt)(mode, data, data, LEN));
            else if (decrypt) check(taes_gcm_open(gcm, iv, 12, aad, sizeof aad, data, opened, LEN, tag, 16));
            else check(taes_gcm_encrypt(gcm, iv, 12, aad, sizeof aad, data, data, LEN, tag));
        }
    printf("%.0f\n", bytes * CLOCKS_PER_SEC / (double)spent);
    return EXIT_SUCCESS;
}
