// The same calls on secrets that SEED chooses. Whatever it is, they must take the same branches.

#include "board.h"

static const volatile uint32_t seed = SEED;
static taes_key key;
static taes_ctr ctr;
static taes_cbc cbc;
static taes_taes taes;
static taes_cmac cmac;
static taes_gcm gcm;
static uint8_t data[48], tag[16];

static void test(void) {
    const uint8_t *iv = BYTES("a public value\xff\xfe");
    for (size_t key_len = 16; key_len <= 32; key_len += 8) {
        // Seeds of 0 and -1 give all zeros and all ones.
        for (size_t i = 0; i < sizeof data; i++) data[i] = (uint8_t)((int32_t)seed >> i % 29);
        OK(taes_key_init(data, key_len, &key));
        // Half of all keys carry into the tweak's zeros, which is where RV32 would branch.
        OK(taes_taes_init(&key, BYTES("\0\0\0\x80\0\0\0\0\0\0\0\0\0\0\0"), 16, 0, 0, &taes));
        OK(taes_taes_encrypt(&taes, data, data, 41));
        OK(taes_ctr_init(&key, iv, 16, 0, &ctr));
        OK(taes_ctr_encrypt(&ctr, data, data, 41));
        OK(taes_cbc_init(&key, iv, 16, &cbc));
        OK(taes_cbc_decrypt(&cbc, data, data, 48));
        OK(taes_cmac_init(&key, 16, &cmac));
        OK(taes_cmac_update(&cmac, data, 21));
        REFUSED(TAG, taes_cmac_verify(&cmac, data, 16));
        // With an IV of 16 bytes, the counter is secret too.
        OK(taes_gcm_init(&key, 16, &gcm));
        OK(taes_gcm_encrypt(&gcm, iv, 16, NULL, 0, data, data, 41, tag));
        OK(taes_gcm_decrypt(&gcm, iv, 16, NULL, 0, data, data, 41, tag, 16));
    }
}
