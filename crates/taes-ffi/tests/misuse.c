// Null pointers, bad lengths and calls out of order: each is refused with the code that names it.

#include "check.h"

static const uint8_t zeros[64];
static uint8_t out[96];

static void keys(const taes_key *key) {
    taes_key *bad = (taes_key *)out;
    REFUSED(KEY_LENGTH, taes_key_new(zeros, 17, NULL, &bad));
    CHECK(bad == NULL);
    REFUSED(KEY_LENGTH, taes_key_new(NULL, 0, NULL, &bad));
    REFUSED(TOO_LONG, taes_key_new(zeros, (size_t)-1, NULL, &bad));
    REFUSED(NULL, taes_key_new(NULL, 16, NULL, &bad));
    REFUSED(NULL, taes_key_new(zeros, 16, NULL, NULL));
    REFUSED(BACKEND, taes_key_new(zeros, 16, "abacus\xff", &bad));
    REFUSED(NULL, taes_key_tweaked(NULL, zeros, 16, &bad));
    REFUSED(IV_LENGTH, taes_key_tweaked(key, zeros, 15, &bad));
    REFUSED(NULL, taes_block_encrypt(NULL, zeros, out));
    REFUSED(NULL, taes_block_encrypt(key, NULL, out));
    REFUSED(NULL, taes_block_decrypt(key, zeros, NULL));
    CHECK(taes_key_backend(NULL) == NULL);

    taes_gcm *gcm;
    OK(taes_key_new(zeros, 16, "bitsliced", &bad));
    OK(taes_gcm_new(bad, 16, &gcm));
    REFUSED(NULL, taes_key_set(NULL, zeros, 16));
    REFUSED(NULL, taes_key_set(bad, NULL, 16));
    REFUSED(KEY_LENGTH, taes_key_set(bad, NULL, 0));
    REFUSED(TOO_LONG, taes_key_set(bad, zeros, (size_t)-1));
    REFUSED(NULL, taes_gcm_set_key(NULL, zeros, 16));
    REFUSED(NULL, taes_gcm_set_key(gcm, NULL, 16));
    REFUSED(KEY_LENGTH, taes_gcm_set_key(gcm, zeros, 64));
    OK(taes_key_set(bad, zeros, 24));
    CHECK(strcmp(taes_key_backend(bad), "bitsliced") == 0);
    taes_gcm_free(gcm);
    taes_key_free(bad);
}

static void modes(const taes_key *key) {
    taes_mode *mode;
    REFUSED(NULL, taes_mode_ecb(NULL, &mode));
    REFUSED(NULL, taes_mode_ecb(key, NULL));
    REFUSED(NULL, taes_mode_cbc(key, NULL, 16, &mode));
    REFUSED(IV_LENGTH, taes_mode_ctr(key, zeros, 12, 0, &mode));
    REFUSED(FLAGS, taes_mode_taes(key, zeros, 16, TAES_PKCS7, 0, &mode));
    REFUSED(SECTOR_SIZE, taes_mode_xts(key, key, 0, 0, &mode));
    REFUSED(NULL, taes_mode_xts(key, NULL, 512, 0, &mode));
    REFUSED(NULL, taes_mode_encrypt(NULL, zeros, out, 16));

    OK(taes_mode_xts(key, key, 512, 0, &mode));
    REFUSED(XTS_KEYS, taes_mode_encrypt(mode, zeros, out, 16));
    taes_mode_free(mode);

    OK(taes_mode_ecb(key, &mode));
    OK(taes_mode_encrypt(mode, NULL, NULL, 0));
    REFUSED(NULL, taes_mode_encrypt(mode, NULL, out, 16));
    REFUSED(NULL, taes_mode_decrypt(mode, zeros, NULL, 16));
    REFUSED(PARTIAL_BLOCK, taes_mode_encrypt(mode, zeros, out, 17));
    REFUSED(TOO_LONG, taes_mode_encrypt(mode, out, out, (size_t)-16));
    REFUSED(OVERLAP, taes_mode_encrypt(mode, out, out + 15, 16));
    REFUSED(OVERLAP, taes_mode_encrypt(mode, out + 15, out, 16));
    OK(taes_mode_encrypt(mode, out, out + 16, 16));
    REFUSED(IV_LENGTH, taes_mode_restart(mode, zeros, 16));
    OK(taes_mode_restart(mode, NULL, 0));
    taes_mode_free(mode);

    OK(taes_mode_cbc(key, zeros, 16, &mode));
    OK(taes_mode_encrypt(mode, zeros, out, 16));
    REFUSED(DIRECTION, taes_mode_decrypt(mode, out, out, 16));
    REFUSED(NULL, taes_mode_restart(NULL, zeros, 16));
    REFUSED(NULL, taes_mode_restart(mode, NULL, 16));
    REFUSED(IV_LENGTH, taes_mode_restart(mode, zeros, 12));
    REFUSED(NULL, taes_mode_encrypt_message(NULL, zeros, 16, zeros, out, 16));
    REFUSED(NULL, taes_mode_decrypt_message(NULL, zeros, 16, zeros, out, 16));
    REFUSED(NULL, taes_mode_encrypt_message(mode, NULL, 16, zeros, out, 16));
    REFUSED(NULL, taes_mode_decrypt_message(mode, zeros, 16, zeros, NULL, 16));
    REFUSED(IV_LENGTH, taes_mode_encrypt_message(mode, zeros, 12, zeros, out, 16));
    REFUSED(IV_LENGTH, taes_mode_encrypt_message(mode, NULL, 0, zeros, out, 16));
    REFUSED(OVERLAP, taes_mode_encrypt_message(mode, zeros, 16, out, out + 1, 16));
    REFUSED(TOO_LONG, taes_mode_encrypt_message(mode, zeros, 16, out, out, (size_t)-16));
    REFUSED(PARTIAL_BLOCK, taes_mode_decrypt_message(mode, zeros, 16, zeros, out, 17));
    REFUSED(DIRECTION, taes_mode_decrypt(mode, out, out, 16));
    taes_mode_free(mode);

    OK(taes_mode_taes(key, zeros, 16, 0, 0, &mode));
    REFUSED(TOO_SHORT, taes_mode_encrypt(mode, zeros, out, 15));
    OK(taes_mode_encrypt(mode, zeros, out, 17));
    REFUSED(FINISHED, taes_mode_encrypt(mode, zeros, out, 16));
    taes_mode_free(mode);
}

static void streams(const taes_key *key) {
    taes_mode *mode = NULL;
    taes_stream *stream;
    size_t written;
    REFUSED(NULL, taes_stream_new(NULL, TAES_ENCRYPT, &stream));
    REFUSED(NULL, taes_stream_new(&mode, TAES_ENCRYPT, &stream));
    OK(taes_mode_ecb(key, &mode));
    REFUSED(FLAGS, taes_stream_new(&mode, 0, &stream));
    REFUSED(FLAGS, taes_stream_new(&mode, TAES_ENCRYPT | TAES_DECRYPT, &stream));
    REFUSED(NULL, taes_stream_new(&mode, TAES_ENCRYPT, NULL));

    OK(taes_stream_new(&mode, TAES_DECRYPT | TAES_PKCS7, &stream));
    REFUSED(NULL, taes_stream_update(stream, zeros, 64, out, sizeof out, NULL));
    REFUSED(NULL, taes_stream_update(NULL, zeros, 64, out, sizeof out, &written));
    REFUSED(OVERLAP, taes_stream_update(stream, out, 64, out, sizeof out, &written));
    REFUSED(OUTPUT_LENGTH, taes_stream_update(stream, zeros, 64, out, 16, &written));
    OK(taes_stream_update(stream, zeros, 64, out, sizeof out, &written));
    REFUSED(OUTPUT_LENGTH, taes_stream_finish(stream, out, 16, &written));
    REFUSED(PADDING, taes_stream_finish(stream, out, sizeof out, &written));
    CHECK(written == 0);
    REFUSED(FINISHED, taes_stream_finish(stream, out, sizeof out, &written));
    REFUSED(FINISHED, taes_stream_update(stream, zeros, 16, out, sizeof out, &written));
    taes_stream_free(stream);
}

// Whether `out` is `len` zeros and then the filler. It is filled again afterwards.
static int zeroed_up_to(size_t len) {
    int right = 1;
    for (size_t i = 0; i < sizeof out; i++) right &= out[i] == (i < len ? 0 : 0x5a);
    memset(out, 0x5a, sizeof out);
    return right;
}

static void authenticators(const taes_key *key) {
    taes_gcm *gcm;
    uint8_t tag[16];
    REFUSED(NULL, taes_gcm_new(NULL, 16, &gcm));
    REFUSED(TAG_LENGTH, taes_gcm_new(key, 5, &gcm));
    OK(taes_gcm_new(key, 16, &gcm));
    REFUSED(NULL, taes_gcm_encrypt(NULL, zeros, 12, NULL, 0, zeros, out, 16, tag));
    REFUSED(NULL, taes_gcm_encrypt(gcm, zeros, 12, NULL, 1, zeros, out, 16, tag));
    REFUSED(NULL, taes_gcm_encrypt(gcm, zeros, 12, NULL, 0, zeros, out, 16, NULL));
    REFUSED(IV_LENGTH, taes_gcm_encrypt(gcm, NULL, 0, NULL, 0, zeros, out, 16, tag));
    REFUSED(OVERLAP, taes_gcm_encrypt(gcm, zeros, 12, out, 4, zeros, out, 16, tag));
    REFUSED(OVERLAP, taes_gcm_encrypt(gcm, zeros, 12, NULL, 0, zeros, out, 16, out + 15));
    REFUSED(TAG_LENGTH, taes_gcm_decrypt(gcm, zeros, 12, NULL, 0, zeros, out, 16, NULL, 0));
    memset(out, 0x5a, sizeof out);
    REFUSED(TAG, taes_gcm_decrypt(gcm, zeros, 12, NULL, 0, zeros, out, 64, zeros, 16));
    for (size_t i = 0; i < sizeof out; i++) CHECK(out[i] == 0x5a);

    // taes_gcm_open() zeroes its output, and no more, unless it has refused a pointer or a length.
    REFUSED(NULL, taes_gcm_open(NULL, zeros, 12, NULL, 0, zeros, out, 61, zeros, 16));
    REFUSED(NULL, taes_gcm_open(gcm, zeros, 12, NULL, 0, zeros, out, 61, NULL, 16));
    REFUSED(OVERLAP, taes_gcm_open(gcm, zeros, 12, NULL, 0, out, out, 61, out + 60, 16));
    REFUSED(TOO_LONG, taes_gcm_open(gcm, zeros, 12, NULL, 0, out, out, (size_t)-1, zeros, 16));
    CHECK(zeroed_up_to(0));
    REFUSED(TAG, taes_gcm_open(gcm, zeros, 12, NULL, 0, zeros, out, 61, zeros, 16));
    CHECK(zeroed_up_to(61));
    REFUSED(TAG, taes_gcm_open(gcm, zeros, 12, NULL, 0, out, out, 61, zeros, 16));
    CHECK(zeroed_up_to(61));
    REFUSED(TAG_LENGTH, taes_gcm_open(gcm, zeros, 12, NULL, 0, zeros, out, 61, zeros, 12));
    CHECK(zeroed_up_to(61));
    REFUSED(IV_LENGTH, taes_gcm_open(gcm, NULL, 0, NULL, 0, zeros, out, 61, zeros, 16));
    CHECK(zeroed_up_to(61));
    taes_gcm_free(gcm);

    taes_cmac *cmac;
    REFUSED(NULL, taes_cmac_new(NULL, 16, &cmac));
    REFUSED(TAG_LENGTH, taes_cmac_new(key, 3, &cmac));
    OK(taes_cmac_new(key, 16, &cmac));
    REFUSED(NULL, taes_cmac_update(cmac, NULL, 1));
    REFUSED(NULL, taes_cmac_finish(cmac, NULL));
    REFUSED(TAG_LENGTH, taes_cmac_verify(cmac, NULL, 0));
    REFUSED(TAG_LENGTH, taes_cmac_verify(cmac, zeros, 8));
    taes_cmac_free(cmac);
}

static void gcm_in_pieces(const taes_key *key) {
    taes_gcm *gcm;
    taes_gcm_encryptor *encryptor;
    taes_gcm_decryptor *decryptor;
    uint8_t cipher[32], tag[16];
    OK(taes_gcm_new(key, 16, &gcm));
    REFUSED(NULL, taes_gcm_encryptor_new(NULL, zeros, 12, NULL, 0, &encryptor));
    REFUSED(IV_LENGTH, taes_gcm_decryptor_new(gcm, NULL, 0, NULL, 0, &decryptor));
    OK(taes_gcm_encryptor_new(gcm, zeros, 12, NULL, 0, &encryptor));
    REFUSED(OVERLAP, taes_gcm_encryptor_update(encryptor, out, out + 1, 32));
    OK(taes_gcm_encryptor_update(encryptor, zeros, cipher, 32));
    REFUSED(NULL, taes_gcm_encryptor_finish(encryptor, NULL));
    OK(taes_gcm_encryptor_finish(encryptor, tag));
    REFUSED(FINISHED, taes_gcm_encryptor_update(encryptor, zeros, out, 32));
    REFUSED(FINISHED, taes_gcm_encryptor_finish(encryptor, tag));
    taes_gcm_encryptor_free(encryptor);

    // Nothing comes out before the verdict, after a bad one, or past what a good one covered.
    memset(out, 0x5a, sizeof out);
    for (size_t len = 31; len <= 32; len++) {
        OK(taes_gcm_decryptor_new(gcm, zeros, 12, NULL, 0, &decryptor));
        OK(taes_gcm_decryptor_authenticate(decryptor, cipher, len));
        REFUSED(UNVERIFIED, taes_gcm_decryptor_update(decryptor, cipher, out, 16));
        CHECK(taes_gcm_decryptor_verify(decryptor, tag, 16) == (len == 32 ? TAES_OK : TAES_ERROR_TAG));
        REFUSED(FINISHED, taes_gcm_decryptor_verify(decryptor, tag, 16));
        REFUSED(FINISHED, taes_gcm_decryptor_authenticate(decryptor, cipher, 1));
        REFUSED(UNVERIFIED, taes_gcm_decryptor_update(decryptor, zeros, out, len == 32 ? 33 : 1));
        CHECK(zeroed_up_to(0));
        if (len == 32) OK(taes_gcm_decryptor_update(decryptor, cipher, out, 32));
        taes_gcm_decryptor_free(decryptor);
    }
    CHECK(zeroed_up_to(32));
    taes_gcm_free(gcm);
}

static void hctr2(const taes_key *key) {
    taes_hctr2 *cipher;
    REFUSED(NULL, taes_hctr2_new(NULL, &cipher));
    REFUSED(NULL, taes_hctr2_new(key, NULL));
    OK(taes_hctr2_new(key, &cipher));
    memset(out, 0x5a, sizeof out);
    REFUSED(NULL, taes_hctr2_encrypt(NULL, NULL, 0, zeros, out, 16));
    REFUSED(NULL, taes_hctr2_encrypt(cipher, NULL, 1, zeros, out, 16));
    REFUSED(NULL, taes_hctr2_decrypt(cipher, NULL, 0, zeros, NULL, 16));
    REFUSED(TOO_SHORT, taes_hctr2_encrypt(cipher, NULL, 0, NULL, NULL, 0));
    REFUSED(TOO_SHORT, taes_hctr2_decrypt(cipher, NULL, 0, zeros, out, 15));
    REFUSED(OVERLAP, taes_hctr2_encrypt(cipher, out + 31, 1, zeros, out, 32));
    REFUSED(OVERLAP, taes_hctr2_decrypt(cipher, NULL, 0, out, out + 1, 32));
    REFUSED(NULL, taes_hctr2_decrypt_sectors(NULL, 16, 0, zeros, out, 16));
    REFUSED(SECTOR_SIZE, taes_hctr2_encrypt_sectors(cipher, 0, 0, zeros, out, 32));
    REFUSED(TOO_SHORT, taes_hctr2_decrypt_sectors(cipher, 32, 0, zeros, out, 47));
    REFUSED(OVERLAP, taes_hctr2_encrypt_sectors(cipher, 16, 0, out, out + 16, 32));
    OK(taes_hctr2_encrypt_sectors(cipher, 512, 0, NULL, NULL, 0));
    CHECK(zeroed_up_to(0));
    taes_hctr2_free(cipher);
}

// A sound message comes first, and must be left alone too.
static taes_status second_of_two(const taes_key *key, taes_message second) {
    return taes_many_encrypt_cbc(key, (const taes_message[]){{zeros, zeros, out + 32, 32}, second}, 2);
}

static void many_messages(const taes_key *key) {
    taes_message one = {zeros, zeros, out, 16};
    memset(out, 0x5a, sizeof out);
    OK(taes_many_encrypt_cbc(key, NULL, 0));
    REFUSED(NULL, taes_many_encrypt_cbc(NULL, &one, 1));
    REFUSED(NULL, taes_many_encrypt_cfb(key, NULL, 1));
    REFUSED(TOO_LONG, taes_many_encrypt_ofb(key, &one, (size_t)-1));
    REFUSED(NULL, second_of_two(key, (taes_message){NULL, zeros, out, 16}));
    REFUSED(NULL, second_of_two(key, (taes_message){zeros, NULL, out, 16}));
    REFUSED(NULL, second_of_two(key, (taes_message){zeros, zeros, NULL, 16}));
    REFUSED(TOO_LONG, second_of_two(key, (taes_message){zeros, zeros, out, (size_t)-16}));
    REFUSED(PARTIAL_BLOCK, second_of_two(key, (taes_message){zeros, zeros, out, 17}));
    REFUSED(OVERLAP, second_of_two(key, (taes_message){zeros, zeros, out + 17, 16}));
    REFUSED(OVERLAP, second_of_two(key, (taes_message){zeros, zeros, out + 63, 16}));
    REFUSED(OVERLAP, second_of_two(key, (taes_message){zeros, out + 32, out + 32, 32}));
    REFUSED(OVERLAP, second_of_two(key, (taes_message){zeros, out + 63, out, 16}));
    REFUSED(OVERLAP, second_of_two(key, (taes_message){zeros, out + 1, out, 16}));
    REFUSED(OVERLAP, second_of_two(key, (taes_message){out + 17, zeros, out, 16}));
    // The same for outputs in the order of their addresses, which have a quicker test.
    REFUSED(NULL, second_of_two(key, (taes_message){NULL, zeros, out + 64, 16}));
    REFUSED(NULL, second_of_two(key, (taes_message){zeros, NULL, out + 64, 16}));
    REFUSED(TOO_LONG, second_of_two(key, (taes_message){zeros, zeros, out + 64, (size_t)-16}));
    REFUSED(OVERLAP, second_of_two(key, (taes_message){zeros, out + 17, out + 64, 16}));
    REFUSED(OVERLAP, second_of_two(key, (taes_message){zeros, out + 79, out + 64, 16}));
    REFUSED(OVERLAP, second_of_two(key, (taes_message){out + 17, zeros, out + 64, 16}));
    REFUSED(OVERLAP, second_of_two(key, (taes_message){out + 79, out + 64, out + 64, 16}));
    one.output = (uint8_t *)&one;
    REFUSED(OVERLAP, taes_many_encrypt_cbc(key, &one, 1));

    taes_bytes text = {zeros, 16};
    OK(taes_many_cmac(key, NULL, 0, NULL));
    REFUSED(NULL, taes_many_cmac(NULL, &text, 1, out));
    REFUSED(NULL, taes_many_cmac(key, NULL, 1, out));
    REFUSED(NULL, taes_many_cmac(key, &text, 1, NULL));
    REFUSED(NULL, taes_many_cmac(key, &(taes_bytes){NULL, 1}, 1, out));
    REFUSED(TOO_LONG, taes_many_cmac(key, &text, (size_t)-1, out));
    REFUSED(OVERLAP, taes_many_cmac(key, &(taes_bytes){out + 15, 1}, 1, out));
    REFUSED(OVERLAP, taes_many_cmac(key, &text, 1, (uint8_t *)&text));
    CHECK(zeroed_up_to(0));
    // An input may lie in the gap between two outputs.
    OK(second_of_two(key, (taes_message){out + 16, out + 16, out, 16}));
}

int main(void) {
    taes_key *key;
    OK(taes_key_new(zeros, 16, NULL, &key));
    keys(key);
    modes(key);
    streams(key);
    authenticators(key);
    gcm_in_pieces(key);
    hctr2(key);
    many_messages(key);
    taes_key_free(key);

    taes_key_free(NULL);
    taes_mode_free(NULL);
    taes_stream_free(NULL);
    taes_gcm_free(NULL);
    taes_gcm_encryptor_free(NULL);
    taes_gcm_decryptor_free(NULL);
    taes_cmac_free(NULL);
    taes_hctr2_free(NULL);
    taes_secret_free(NULL);
    taes_writer_free(NULL);
    taes_reader_free(NULL);

    CHECK(strstr(taes_status_message(TAES_ERROR_KEY_LENGTH), "16, 24 or 32"));
    for (int status = TAES_OK; status <= TAES_ERROR_FORKED; status++)
        CHECK(strcmp(taes_status_message(status), taes_status_message(-1)) != 0);
    return EXIT_SUCCESS;
}
