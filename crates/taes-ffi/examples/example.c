// Encrypts a message with T-AES and with GCM. It is C, and C++ as well.
//
//     cc example.c $(pkg-config --cflags --libs taes)

#include <stdio.h>
#include <stdlib.h>
#include <taes.h>

static void check(taes_status status) {
    if (status != TAES_OK) {
        fprintf(stderr, "example: %s\n", taes_status_message(status));
        exit(EXIT_FAILURE);
    }
}

static void print_hex(const char *label, const uint8_t *bytes, size_t len) {
    printf("%s: ", label);
    for (size_t i = 0; i < len; i++) printf("%02x", bytes[i]);
    printf("\n");
}

int main(void) {
    // A real program takes its key, and a new IV for each message, from getentropy().
    const uint8_t secret[32] = {1, 2, 3}, tweak[16] = {4, 5, 6}, iv[12] = {7, 8, 9};
    const uint8_t message[] = "Meet me by the old oak.";
    uint8_t data[sizeof message], tag[16];

    taes_key *key;
    check(taes_key_new(secret, sizeof secret, NULL, &key));

    // T-AES keeps the length, and does not notice a change.
    taes_mode *mode;
    check(taes_mode_taes(key, tweak, sizeof tweak, 0, 0, &mode));
    check(taes_mode_encrypt(mode, message, data, sizeof data));
    print_hex("T-AES", data, sizeof data);
    taes_mode_free(mode);

    // GCM adds a tag, and does.
    taes_gcm *gcm;
    check(taes_gcm_new(key, 16, &gcm));
    check(taes_gcm_encrypt(gcm, iv, sizeof iv, NULL, 0, message, data, sizeof data, tag));
    print_hex("GCM", data, sizeof data);
    print_hex("tag", tag, sizeof tag);
    check(taes_gcm_decrypt(gcm, iv, sizeof iv, NULL, 0, data, data, sizeof data, tag, sizeof tag));
    printf("decrypted: %s\n", (const char *)data);
    taes_gcm_free(gcm);

    taes_key_free(key);
    return EXIT_SUCCESS;
}
