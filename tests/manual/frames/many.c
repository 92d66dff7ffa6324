// Frames docs/c.md: taes_many_cmac
#include <assert.h>
#include <string.h>
#include <taes.h>

int main(void) {
    uint8_t zeros[16] = {0}, *first_iv = zeros, *second_iv = zeros, first[32] = {0}, second[16] = {0};
    uint8_t output[16] = {0};
    size_t first_len = sizeof first, second_len = sizeof second;
    taes_key *key, *mac_key;
    taes_cmac *cmac;
    if (taes_key_new(zeros, 16, NULL, &key) || taes_key_new((uint8_t[16]){1}, 16, NULL, &mac_key)) return 1;
#include EXAMPLE
    // AES-128 of the zero block under the zero key.
    assert(memcmp(first, "\x66\xe9\x4b\xd4", 4) == 0 && memcmp(first, output, 16) == 0);
    return taes_cmac_new(mac_key, 16, &cmac) || taes_cmac_update(cmac, output, 16) || taes_cmac_verify(cmac, tags + 16, 16);
}
