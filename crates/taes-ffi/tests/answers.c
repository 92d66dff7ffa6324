// Known answers through every function of the C interface.

#include "check.h"

typedef struct {
    uint8_t at[128];
    size_t len;
} bytes;

static bytes hex(const char *text) {
    bytes result = {{0}, strlen(text) / 2};
    for (size_t i = 0; i < result.len; i++) CHECK(sscanf(text + 2 * i, "%2hhx", &result.at[i]) == 1);
    return result;
}

static int equal(const uint8_t *data, const char *text) {
    bytes expected = hex(text);
    return memcmp(data, expected.at, expected.len) == 0;
}

static taes_key *key_of(const char *text) {
    taes_key *key;
    bytes secret = hex(text);
    OK(taes_key_new(secret.at, secret.len, NULL, &key));
    return key;
}

// `start` makes `mode`. Encrypts from buffer to buffer, and decrypts in place.
#define MAPS(start, plain, cipher)                                     \
    do {                                                               \
        taes_mode *mode;                                               \
        bytes input = hex(plain), output;                              \
        OK(start);                                                     \
        OK(taes_mode_encrypt(mode, input.at, output.at, input.len));   \
        CHECK(equal(output.at, cipher));                               \
        taes_mode_free(mode);                                          \
        OK(start);                                                     \
        OK(taes_mode_decrypt(mode, output.at, output.at, input.len));  \
        CHECK(equal(output.at, plain));                                \
        taes_mode_free(mode);                                          \
    } while (0)

// SP 800-38A, appendix F.
#define KEY "2b7e151628aed2a6abf7158809cf4f3c"
#define FIRST "6bc1bee22e409f96e93d7e117393172a"
#define SECOND "ae2d8a571e03ac9c9eb76fac45af8e51"
#define COUNTING "000102030405060708090a0b0c0d0e0f"

static void standard_modes(void) {
    taes_key *key = key_of(KEY);
    bytes iv = hex(COUNTING), counter = hex("f0f1f2f3f4f5f6f7f8f9fafbfcfdfeff");
    MAPS(taes_mode_ecb(key, &mode), FIRST, "3ad77bb40d7a3660a89ecaf32466ef97");
    MAPS(taes_mode_cbc(key, iv.at, 16, &mode), FIRST, "7649abac8119b246cee98e9b12e9197d");
    MAPS(taes_mode_cfb(key, iv.at, 16, &mode), FIRST "ae2d", "3b3fd92eb72dad20333449f8e83cfb4ac8a6");
    MAPS(taes_mode_ofb(key, iv.at, 16, &mode), FIRST "ae2d", "3b3fd92eb72dad20333449f8e83cfb4a7789");
    MAPS(taes_mode_cfb8(key, iv.at, 16, &mode), FIRST, "3b79424c9c0dd436bace9e0ed4586a4f");
    MAPS(taes_mode_ctr(key, counter.at, 16, 16, &mode), SECOND, "9806f66b7970fdff8617187bb9fffdff");
    taes_key_free(key);
}

// One handle serves many messages, each from its start and in either direction.
static void restarts(void) {
    taes_key *key = key_of(KEY);
    bytes counter = hex("f0f1f2f3f4f5f6f7f8f9fafbfcfdfeff"), iv = hex(COUNTING), data = hex(FIRST SECOND);
    uint8_t scratch[21] = {0};
    taes_mode *mode;
    OK(taes_mode_ctr(key, iv.at, 16, 100, &mode));
    OK(taes_mode_decrypt(mode, scratch, scratch, sizeof scratch));
    OK(taes_mode_restart(mode, counter.at, 16));
    OK(taes_mode_encrypt(mode, data.at, data.at, data.len));
    CHECK(equal(data.at, "874d6191b620e3261bef6864990db6ce9806f66b7970fdff8617187bb9fffdff"));
    taes_mode_free(mode);

    data = hex(FIRST);
    OK(taes_mode_cbc(key, counter.at, 16, &mode));
    OK(taes_mode_restart(mode, iv.at, 16));
    OK(taes_mode_encrypt(mode, data.at, data.at, 16));
    CHECK(equal(data.at, "7649abac8119b246cee98e9b12e9197d"));
    OK(taes_mode_restart(mode, iv.at, 16));
    OK(taes_mode_decrypt(mode, data.at, data.at, 16));
    CHECK(equal(data.at, FIRST));
    taes_mode_free(mode);
    taes_key_free(key);
}

// A whole message leaves the mode where it was.
static void whole_messages(void) {
    taes_key *key = key_of(KEY);
    bytes iv = hex(COUNTING), data = hex(FIRST SECOND), output;
    taes_mode *mode;
    OK(taes_mode_cbc(key, iv.at, 16, &mode));
    OK(taes_mode_encrypt(mode, data.at, output.at, 16));
    OK(taes_mode_encrypt_message(mode, iv.at, 16, data.at, output.at, 32));
    CHECK(equal(output.at, "7649abac8119b246cee98e9b12e9197d5086cb9b507219ee95db113a917678b2"));
    OK(taes_mode_decrypt_message(mode, iv.at, 16, output.at, output.at, 32));
    CHECK(equal(output.at, FIRST SECOND));
    OK(taes_mode_encrypt(mode, data.at + 16, output.at, 16));
    CHECK(equal(output.at, "5086cb9b507219ee95db113a917678b2"));
    taes_mode_free(mode);

    OK(taes_mode_ecb(key, &mode));
    OK(taes_mode_encrypt_message(mode, NULL, 0, data.at, data.at, 16));
    CHECK(equal(data.at, "3ad77bb40d7a3660a89ecaf32466ef97"));
    taes_mode_free(mode);
    taes_key_free(key);
}

// What was made from the old key keeps it. The GCM answers are cases 1 and 13 of its designers.
static void replaced_keys(void) {
    taes_key *key = key_of(KEY);
    bytes next = hex(COUNTING "101112131415161718191a1b1c1d1e1f"), data = hex(FIRST), zeros = hex("");
    bytes block = hex("00112233445566778899aabbccddeeff");
    uint8_t out[16];
    taes_mode *old, *fresh;
    taes_cmac *cmac;
    OK(taes_mode_ecb(key, &old));
    OK(taes_cmac_new(key, 16, &cmac));
    OK(taes_key_set(key, next.at, 32));
    REFUSED(KEY_LENGTH, taes_key_set(key, zeros.at, 17));
    OK(taes_mode_ecb(key, &fresh));
    OK(taes_key_set(key, zeros.at, 16));
    OK(taes_mode_encrypt(old, data.at, out, 16));
    CHECK(equal(out, "3ad77bb40d7a3660a89ecaf32466ef97"));
    OK(taes_cmac_finish(cmac, out));
    CHECK(equal(out, "bb1d6929e95937287fa37d129b756746"));
    OK(taes_mode_encrypt(fresh, block.at, out, 16));
    CHECK(equal(out, "8ea2b7ca516745bfeafc49904b496089"));

    taes_gcm *gcm;
    taes_gcm_encryptor *before, *after;
    OK(taes_gcm_new(key, 12, &gcm));
    OK(taes_gcm_encryptor_new(gcm, zeros.at, 12, NULL, 0, &before));
    OK(taes_gcm_set_key(gcm, zeros.at, 32));
    REFUSED(KEY_LENGTH, taes_gcm_set_key(gcm, next.at, 17));
    OK(taes_gcm_encryptor_new(gcm, zeros.at, 12, NULL, 0, &after));
    OK(taes_gcm_encryptor_finish(before, out));
    CHECK(equal(out, "58e2fccefa7e3061367f1d57a4e7455a"));
    OK(taes_gcm_encryptor_finish(after, out));
    CHECK(equal(out, "530f8afbc74536b9a963b4f1c4cb738b"));
    OK(taes_gcm_open(gcm, zeros.at, 12, NULL, 0, NULL, NULL, 0, out, 12));
    taes_gcm_free(gcm);
    taes_gcm_encryptor_free(before);
    taes_gcm_encryptor_free(after);
    taes_key_free(key);
    taes_cmac_free(cmac);
    taes_mode_free(old);
    taes_mode_free(fresh);
}

// The outputs lie in falling order, and the second message is in place.
static void many(taes_status (*encrypt)(const taes_key *, const taes_message *, size_t), size_t len,
                 const char *cipher) {
    taes_key *key = key_of(KEY);
    bytes iv = hex(COUNTING), data = hex(FIRST SECOND), output = hex(FIRST SECOND), expected = hex(cipher);
    taes_message messages[] = {
        {iv.at, data.at, output.at + 32, len}, {iv.at, output.at, output.at, 32}, {iv.at, NULL, NULL, 0}};
    OK(encrypt(key, messages, 3));
    CHECK(equal(output.at, cipher) && memcmp(output.at + 32, expected.at, len) == 0 && !output.at[32 + len]);
    taes_key_free(key);
}

static void many_messages(void) {
    many(taes_many_encrypt_cbc, 16, "7649abac8119b246cee98e9b12e9197d5086cb9b507219ee95db113a917678b2");
    many(taes_many_encrypt_cfb, 21, "3b3fd92eb72dad20333449f8e83cfb4ac8a64537a0b3a93fcde3cdad9f1ce58b");
    many(taes_many_encrypt_ofb, 21, "3b3fd92eb72dad20333449f8e83cfb4a7789508d16918f03f53c52dac54ed825");

    // RFC 4493.
    taes_key *key = key_of(KEY);
    bytes data = hex(FIRST SECOND "30c81c46a35ce411");
    uint8_t tags[48];
    OK(taes_many_cmac(key, (const taes_bytes[]){{data.at, 40}, {NULL, 0}, {data.at, 16}}, 3, tags));
    CHECK(equal(tags, "dfa66747de9ae63030ca32611497c827bb1d6929e95937287fa37d129b756746"
                      "070a16b46b4d4144f79bdd9dd04a287c"));
    taes_key_free(key);
}

// From NIST's XTSGenAES128.rsp.
static void xts(void) {
    taes_key *data = key_of("a3e40d5bd4b6bbedb2d18c700ad2db22");
    taes_key *tweak = key_of("10c81190646d673cbca53f133eab373c");
    MAPS(taes_mode_xts(data, tweak, 512, 141, &mode), "20e0719405993f09a66ae5bb500e562c",
         "74623551210216ac926b9650b6d3fa52");

    taes_mode *mode;
    bytes sector = hex("20e0719405993f09a66ae5bb500e562c");
    OK(taes_mode_xts(data, tweak, 512, 7, &mode));
    OK(taes_mode_restart(mode, (const uint8_t[16]){141}, 16));
    OK(taes_mode_encrypt(mode, sector.at, sector.at, 16));
    CHECK(equal(sector.at, "74623551210216ac926b9650b6d3fa52"));
    taes_mode_free(mode);
    taes_key_free(data);
    taes_key_free(tweak);
}

// A message from the designers' answers, and then sectors against messages.
static void hctr2(void) {
    const char *plain = "5477797774f15a78b691d443b14be3560b88f5b95977549508e85ebd7f31bb";
    taes_key *key = key_of("8171c4d67e21d6a250235be986da8e3f");
    taes_hctr2 *cipher;
    OK(taes_hctr2_new(key, &cipher));
    taes_key_free(key);

    bytes tweak = hex("10"), input = hex(plain), output;
    OK(taes_hctr2_encrypt(cipher, tweak.at, tweak.len, input.at, output.at, input.len));
    CHECK(equal(output.at, "0a999af4e64b89473ae7ce0c1e06a03275e74f5640af8f15af291e04a097cd"));
    OK(taes_hctr2_decrypt(cipher, tweak.at, tweak.len, output.at, output.at, input.len));
    CHECK(equal(output.at, plain));

    uint8_t disk[50] = {0}, expected[50] = {0}, zeros[50] = {0};
    OK(taes_hctr2_encrypt(cipher, (const uint8_t[32]){255}, 32, zeros, expected, 32));
    OK(taes_hctr2_encrypt(cipher, (const uint8_t[32]){0, 1}, 32, zeros, expected + 32, 18));
    OK(taes_hctr2_encrypt_sectors(cipher, 32, 255, zeros, disk, 50));
    CHECK(memcmp(disk, expected, 50) == 0);
    OK(taes_hctr2_decrypt_sectors(cipher, 32, 255, disk, disk, 50));
    CHECK(memcmp(disk, zeros, 50) == 0);
    taes_hctr2_free(cipher);
}

// From t-aes.json.
#define BLOCK "00112233445566778899aabbccddeeff"

static void t_aes(void) {
    taes_key *key = key_of(COUNTING), *tweaked;
    bytes block = hex(BLOCK), one = hex("01000000000000000000000000000000");
    OK(taes_key_tweaked(key, one.at, one.len, &tweaked));
    OK(taes_block_encrypt(tweaked, block.at, block.at));
    CHECK(equal(block.at, "d34b2732974b436c5bee6dc3b1274686"));
    OK(taes_block_decrypt(tweaked, block.at, one.at));
    CHECK(equal(one.at, BLOCK));
    taes_key_free(tweaked);

    bytes tweak = hex("a0a1a2a3a4a5a6a7a8a9aaabacadaefe");
    MAPS(taes_mode_taes(key, tweak.at, 16, 0, 3, &mode), BLOCK "001122334455",
         "5afe688d3628e3c31706587d218c2b8dfafc03d45804");
    MAPS(taes_mode_taes(key, tweak.at, 16, TAES_STEALING_CS1, 3, &mode), BLOCK "001122334455",
         "fafc03d458045afe688d3628e3c31706587d218c2b8d");
    MAPS(taes_mode_taes(key, tweak.at, 16, TAES_FIXED_TWEAK, 0, &mode), BLOCK BLOCK,
         "3c3ded855e7d77424a8a53ceb4408fe43c3ded855e7d77424a8a53ceb4408fe4");
    taes_key_free(key);
}

// Padded CBC, a byte at a time. The key is freed first, as the header allows.
static bytes stream_through(uint32_t direction, bytes input) {
    taes_key *key = key_of(KEY);
    taes_mode *mode;
    taes_stream *stream;
    bytes iv = hex(COUNTING), output = {{0}, 0};
    size_t written;
    OK(taes_mode_cbc(key, iv.at, iv.len, &mode));
    taes_key_free(key);
    OK(taes_stream_new(&mode, direction | TAES_PKCS7, &stream));
    CHECK(mode == NULL);
    for (size_t i = 0; i < input.len; i++, output.len += written)
        OK(taes_stream_update(stream, &input.at[i], 1, &output.at[output.len], 1 + TAES_STREAM_SLACK, &written));
    OK(taes_stream_finish(stream, &output.at[output.len], TAES_STREAM_SLACK, &written));
    output.len += written;
    taes_stream_free(stream);
    return output;
}

// The answer is that of `openssl enc -aes-128-cbc`.
static void streams(void) {
    bytes cipher = stream_through(TAES_ENCRYPT, hex(FIRST "ae2d"));
    CHECK(cipher.len == 32);
    CHECK(equal(cipher.at, "7649abac8119b246cee98e9b12e9197d813a1616da05e0fec242a20f1c5b77aa"));
    bytes plain = stream_through(TAES_DECRYPT, cipher);
    CHECK(plain.len == 18 && equal(plain.at, FIRST "ae2d"));
}

// From NIST's gcmEncryptExtIV128.rsp.
static void gcm(void) {
    taes_key *key = key_of("c939cc13397c1d37de6ae0e1cb7c423c");
    bytes iv = hex("b3d8cc017cbb89b39e0f67e2"), aad = hex("24825602bd12a984e0092d3e448eda5f");
    bytes plain = hex("c3b3c41f113a31b73d9a5cd432103069");
    uint8_t data[16], tag[16];
    taes_gcm *gcm;
    OK(taes_gcm_new(key, 16, &gcm));
    OK(taes_gcm_encrypt(gcm, iv.at, iv.len, aad.at, aad.len, plain.at, data, 16, tag));
    CHECK(equal(data, "93fe7d9e9bfd10348a5606e5cafa7354"));
    CHECK(equal(tag, "0032a1dc85f1c9786925a2e71d8272dd"));
    CHECK(taes_gcm_decrypt(gcm, iv.at, iv.len, NULL, 0, data, data, 16, tag, 16) == TAES_ERROR_TAG);
    OK(taes_gcm_decrypt(gcm, iv.at, iv.len, aad.at, aad.len, data, data, 16, tag, 16));
    CHECK(memcmp(data, plain.at, 16) == 0);

    bytes cipher = hex("93fe7d9e9bfd10348a5606e5cafa7354");
    memset(data, 0, 16);
    OK(taes_gcm_open(gcm, iv.at, iv.len, aad.at, aad.len, cipher.at, data, 16, tag, 16));
    CHECK(memcmp(data, plain.at, 16) == 0);
    OK(taes_gcm_open(gcm, iv.at, iv.len, aad.at, aad.len, cipher.at, cipher.at, 16, tag, 16));
    CHECK(memcmp(cipher.at, plain.at, 16) == 0);
    taes_gcm_free(gcm);
    taes_key_free(key);
}

// The same vector in pieces of every size. The handles outlive their key.
static void gcm_in_pieces(void) {
    bytes iv = hex("b3d8cc017cbb89b39e0f67e2"), aad = hex("24825602bd12a984e0092d3e448eda5f");
    for (size_t step = 1; step <= 16; step++) {
        taes_key *key = key_of("c939cc13397c1d37de6ae0e1cb7c423c");
        taes_gcm *gcm;
        taes_gcm_encryptor *encryptor;
        taes_gcm_decryptor *decryptor;
        OK(taes_gcm_new(key, 12, &gcm));
        OK(taes_gcm_encryptor_new(gcm, iv.at, iv.len, aad.at, aad.len, &encryptor));
        OK(taes_gcm_decryptor_new(gcm, iv.at, iv.len, aad.at, aad.len, &decryptor));
        taes_gcm_free(gcm);
        taes_key_free(key);

        bytes plain = hex("c3b3c41f113a31b73d9a5cd432103069");
        uint8_t data[16], tag[16];
        for (size_t at = 0; at < 16; at += step) {
            OK(taes_gcm_encryptor_update(encryptor, plain.at + at, data + at, MIN(step, 16 - at)));
            OK(taes_gcm_decryptor_authenticate(decryptor, data + at, MIN(step, 16 - at)));
        }
        OK(taes_gcm_encryptor_finish(encryptor, tag));
        CHECK(equal(data, "93fe7d9e9bfd10348a5606e5cafa7354"));
        CHECK(equal(tag, "0032a1dc85f1c9786925a2e71d8272dd"));
        OK(taes_gcm_decryptor_verify(decryptor, tag, 12));
        for (size_t at = 0; at < 16; at += step)
            OK(taes_gcm_decryptor_update(decryptor, data + at, data + at, MIN(step, 16 - at)));
        CHECK(memcmp(data, plain.at, 16) == 0);
        taes_gcm_encryptor_free(encryptor);
        taes_gcm_decryptor_free(decryptor);
    }
}

// FIPS 197, appendix A: the first and the last round key.
static void round_keys(const char *secret, size_t len, const char *last) {
    taes_key *key = key_of(secret);
    uint8_t keys[TAES_ROUND_KEYS_MAX];
    size_t written;
    CHECK(taes_key_round_keys(key, keys, len - 1, &written) == TAES_ERROR_OUTPUT_LENGTH);
    OK(taes_key_round_keys(key, keys, sizeof keys, &written));
    CHECK(written == len && equal(keys, secret) && equal(keys + len - 16, last));
    taes_key_free(key);
}

static void version(void) {
    char numbers[32];
    sprintf(numbers, "%d.%d.%d", TAES_VERSION_MAJOR, TAES_VERSION_MINOR, TAES_VERSION_PATCH);
    CHECK(strncmp(numbers, TAES_VERSION, strlen(numbers)) == 0);
    CHECK(strcmp(taes_version(), TAES_VERSION) == 0);
}

// RFC 4493, on a backend chosen by name.
static void cmac(void) {
    bytes secret = hex(KEY), message = hex(FIRST);
    uint8_t tag[16];
    taes_key *key;
    taes_cmac *cmac;
    OK(taes_key_new(secret.at, secret.len, "bitsliced", &key));
    CHECK(strcmp(taes_key_backend(key), "bitsliced") == 0);
    OK(taes_cmac_new(key, 16, &cmac));
    OK(taes_cmac_update(cmac, message.at, message.len));
    OK(taes_cmac_finish(cmac, tag));
    CHECK(equal(tag, "070a16b46b4d4144f79bdd9dd04a287c"));
    CHECK(taes_cmac_verify(cmac, tag, 16) == TAES_ERROR_TAG);
    OK(taes_cmac_update(cmac, message.at, message.len));
    OK(taes_cmac_verify(cmac, tag, 16));
    taes_cmac_free(cmac);
    taes_key_free(key);
}

int main(void) {
    standard_modes();
    restarts();
    whole_messages();
    replaced_keys();
    many_messages();
    xts();
    hctr2();
    t_aes();
    streams();
    gcm();
    gcm_in_pieces();
    cmac();
    round_keys(KEY, 176, "d014f9a8c9ee2589e13f0cc8b6630ca6");
    round_keys("8e73b0f7da0e6452c810f32b809079e562f8ead2522c6b7b", 208,
               "e98ba06f448c773c8ecc720401002202");
    round_keys("603deb1015ca71be2b73aef0857d77811f352c073b6108d72d9810a30914dff4", 240,
               "fe4890d1e6188d0b046df344706c631e");
    version();
    return EXIT_SUCCESS;
}
