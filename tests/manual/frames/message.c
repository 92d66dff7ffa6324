// Frames docs/c.md: taes_gcm_set_key
#include <assert.h>
#include <string.h>
#include <taes.h>

int main(void) {
    uint8_t zeros[32] = {0}, *iv = zeros, *next_secret = zeros, packet[4] = {0}, tag[16];
    size_t len = sizeof packet;
    taes_key *key;
    taes_mode *mode;
    taes_gcm *gcm;
    if (taes_key_new(zeros, 16, NULL, &key) || taes_mode_ctr(key, iv, 16, 9, &mode) || taes_gcm_new(key, 16, &gcm)) return 1;
#include EXAMPLE
    // AES-128 of the zero block under the zero key, and case 13 of GCM's designers.
    assert(memcmp(packet, "\x66\xe9\x4b\xd4", 4) == 0);
    taes_gcm_encrypt(gcm, zeros, 12, NULL, 0, NULL, NULL, 0, tag);
    assert(memcmp(tag, "\x53\x0f\x8a\xfb", 4) == 0);
}
