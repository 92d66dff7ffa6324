// Random messages through EVP, which must give the same results from us as from the default
// provider. T-AES, which that lacks, is compared with one call of the C interface.
// Usage: differential [SEQUENCES [FIRST_SEED]]

#include <taes.h>

#include "pair.h"

// An update of ours, with buffers that are apart, the same, or overlapping either way. It must
// keep within the room that EVP promises. The result is copied to `out`.
static int our_update(uint8_t *out, int *written, const uint8_t *in, int len) {
    int block = EVP_CIPHER_CTX_get_block_size(ctx[OURS]), room = len + (block > 1 ? block : 0);
    const int shifts[] = {0, 0, len + MARGIN, len + MARGIN, below(MARGIN), -below(MARGIN)};
    int shift = shifts[below(COUNT(shifts))], size = 2 * len + 4 * MARGIN;
    uint8_t *memory = memset(malloc(size), FILLER, size), *before = malloc(size);
    uint8_t *input = memcpy(memory + MARGIN, in, len), *output = input + shift;
    memcpy(before, memory, size);
    int result = EVP_CipherUpdate(ctx[OURS], output, written, input, len);
    CHECK(*written <= room);
    memcpy(out, output, *written);
    memcpy(output, before + (output - memory), *written);
    CHECK(memcmp(memory, before, size) == 0);
    free(memory), free(before);
    return result;
}

// The default provider gets buffers that are apart: it garbles others once it holds bytes back.
static int update(const uint8_t *in, int len) {
    BOTH(side == OURS ? our_update(output[side], &written[side], in, len)
                      : EVP_CipherUpdate(c, output[side], &written[side], in, len));
    return same_output();
}

static void raw(const uint8_t *in, int len) {
    BOTH(written[side] = EVP_Cipher(c, output[side], in, len));
    if (agreed > 0) same_output();
}

// Copies the contexts, or reads their state.
static void meddle(void) {
    if (below(2)) {
        replace_with_copy(THEIRS), replace_with_copy(OURS);
        return;
    }
    int len = EVP_CIPHER_CTX_get_iv_length(ctx[THEIRS]);
    CHECK(EVP_CIPHER_CTX_get_iv_length(ctx[OURS]) == len);
    written[THEIRS] = written[OURS] = len;
    BOTH(EVP_CIPHER_CTX_get_original_iv(c, output[side], len));
    CHECK(same_output());
    BOTH(EVP_CIPHER_CTX_get_updated_iv(c, output[side], len));
    CHECK(same_output());
    BOTH(EVP_CIPHER_CTX_get_tag_length(c));
    BOTH(EVP_CIPHER_CTX_get_num(c));
}

// Gives a key, an IV, both in one call or in two, or neither.
static void init(const uint8_t *new_key, const uint8_t *new_iv, int encrypt) {
    int order = below(3);
    if (order == 1) BOTH(EVP_CipherInit_ex2(c, NULL, new_key, NULL, encrypt, NULL));
    if (order == 2) BOTH(EVP_CipherInit_ex2(c, NULL, NULL, new_iv, encrypt, NULL));
    BOTH(EVP_CipherInit_ex2(c, NULL, order == 1 ? NULL : new_key, order == 2 ? NULL : new_iv, encrypt, NULL));
    CHECK(agreed);
    encrypting = encrypt;
}

// Counters that are about to carry are the hard ones.
static uint8_t *new_iv(void) {
    int ones = below(2) ? 0 : below(16);
    memset(fill(iv, sizeof iv) + 15 - ones, 0xff, ones);
    return iv;
}

// A whole message in pieces. Returns the length of the result, or -1 if its end is refused.
static int message(uint8_t *out, const uint8_t *in, int len) {
    int total = 0;
    for (int at = 0, piece; at < len; at += piece) {
        CHECK(update(in + at, piece = some_of(len - at)));
        memcpy(out + total, output[OURS], written[OURS]);
        total += written[OURS];
        if (!below(4)) meddle();
    }
    if (!finish()) return -1;
    memcpy(out + total, output[OURS], written[OURS]);
    return total + written[OURS];
}

static uint8_t plain[LONGEST], cipher[LONGEST + MARGIN], opened[LONGEST + MARGIN];

// Random bytes seldom end in good padding, so this is where decryption meets it.
static void there_and_back(void) {
    int len = some_length() % (LONGEST - 16);
    init(key, new_iv(), 1);
    int cipher_len = message(cipher, fill(plain, len), len);
    init(key, iv, 0);
    if (cipher_len < 0) return;
    CHECK(message(opened, cipher, cipher_len) == len && memcmp(opened, plain, len) == 0);
}

static void set_records(unsigned version, size_t mac_len) {
    OSSL_PARAM params[] = {OSSL_PARAM_uint("tls-version", &version), OSSL_PARAM_size_t("tls-mac-size", &mac_len),
                           OSSL_PARAM_END};
    BOTH(EVP_CIPHER_CTX_set_params(c, params));
    CHECK(agreed);
}

static int update_in_place(const uint8_t *in, int len) {
    BOTH(EVP_CipherUpdate(c, output[side], &written[side], memcpy(output[side], in, len), len));
    CHECK(memcmp(output[OURS], output[THEIRS], len) == 0);
    return same_output();
}

// TLS's records, with padding of every length, which is often wrong in one byte.
static void cbc_records(void) {
    const unsigned versions[] = {0x300, 0x301, 0x302, 0x303, 0x303, 0x304, 0xfeff, 0xfefd, 0x100};
    const int mac_lens[] = {0, 0, 1, 16, 20, 32, 48, 64};
    unsigned version = versions[below(COUNT(versions))];
    int mac_len = mac_lens[below(COUNT(mac_lens))], len = some_length() % 400;
    init(key, new_iv(), 1);
    BOTH(EVP_CIPHER_CTX_set_padding(c, 1));
    set_records(version, mac_len);
    CHECK(update_in_place(fill(plain, len), len) && !finish());

    int count = below(2) ? below(256) : below(18), padded = (len | 15) + 1, start = padded - 1 - count;
    for (int i = start < 0 ? 0 : start; i < padded; i++) plain[i] = (uint8_t)count;
    if (start >= 0 && !below(3)) plain[start + below(count + 1)] ^= 1 << below(8);
    init(NULL, iv, 1);
    raw(plain, padded);
    memcpy(cipher, output[OURS], padded);
    init(key, iv, 0);
    if (update_in_place(cipher, padded - !below(20)) && mac_len) {
        uint8_t *mac[2];
        BOTH(EVP_CIPHER_CTX_get_params(c, (OSSL_PARAM[]){OSSL_PARAM_octet_ptr("tls-mac", &mac[side], 0), {0}}));
        CHECK(agreed && memcmp(mac[OURS], mac[THEIRS], mac_len) == 0);
    }
    // The default provider would share the MAC between copies, and free it twice. This drops it.
    init(key, iv, 1);
    CHECK(update_in_place(plain, 0));
    set_records(0, 0);
}

static void step_without_tag(void) {
    int len = some_length(), blocks = mode == EVP_CIPH_ECB_MODE || mode == EVP_CIPH_CBC_MODE;
    switch (below(13)) {
    case 0:
        init(fill(key, sizeof key), below(2) ? new_iv() : NULL, below(2));
        break;
    case 1:
        // The default provider's ECB, CBC and XTS keys serve one direction only.
        init(NULL, below(2) ? new_iv() : NULL, blocks || mode == EVP_CIPH_XTS_MODE ? encrypting : below(2));
        break;
    case 2:
        len = below(2);
        BOTH(EVP_CIPHER_CTX_set_padding(c, len));
        break;
    case 3:
        finish();
        break;
    case 4:
        raw(fill(noise, len), blocks ? (len & ~15) | 16 : len | 1);
        break;
    case 5:
        if (mode != EVP_CIPH_XTS_MODE) there_and_back();
        break;
    case 6:
    case 7:
        meddle();
        break;
    case 8:
        if (blocks) cbc_records();
        break;
    default:
        update(fill(noise, len), len);
    }
}

static void associate(const uint8_t *aad, int len) {
    for (int at = 0, piece; at < len; at += piece) {
        piece = some_of(len - at);
        BOTH(EVP_CipherUpdate(c, NULL, &written[side], aad + at, piece));
        CHECK(agreed && written[OURS] == written[THEIRS]);
        if (!below(4)) meddle();
    }
}

static void control(int command, int len, void *bytes) {
    BOTH(EVP_CIPHER_CTX_ctrl(c, command, len, bytes));
    CHECK(agreed > 0);
}

static void get(int command, int len) {
    written[THEIRS] = written[OURS] = len;
    BOTH(EVP_CIPHER_CTX_ctrl(c, command, len, output[side]));
    CHECK(same_output());
}

static void gcm_message(void) {
    uint8_t aad[LONGEST], tag[16];
    int len = some_length(), aad_len = some_length(), tag_len = below(2) ? 16 : 1 + below(16);
    control(EVP_CTRL_AEAD_SET_IVLEN, below(2) ? 12 : 1 + below(sizeof iv), NULL);
    init(below(2) ? fill(key, sizeof key) : NULL, new_iv(), 1);
    associate(fill(aad, aad_len), aad_len);
    CHECK(message(cipher, fill(plain, len), len) == len);
    get(EVP_CTRL_AEAD_GET_TAG, tag_len);
    memcpy(tag, output[OURS], tag_len);
    CHECK(!update(noise, 1) && !finish());

    int forged = below(2);
    tag[below(tag_len)] ^= forged << below(8);
    init(NULL, NULL, 0);
    int early = below(2);
    if (early) control(EVP_CTRL_AEAD_SET_TAG, tag_len, tag);
    init(below(2) ? key : NULL, iv, 0);
    associate(aad, aad_len);
    if (!early) control(EVP_CTRL_AEAD_SET_TAG, tag_len, tag);
    CHECK(EVP_CIPHER_CTX_get_tag_length(ctx[OURS]) == EVP_CIPHER_CTX_get_tag_length(ctx[THEIRS]));
    CHECK(message(opened, cipher, len) == (forged ? -1 : len) && memcmp(opened, plain, len) == 0);
}

static void gcm_out_of_order(void) {
    init(NULL, new_iv(), 1);
    BOTH(EVP_CIPHER_CTX_ctrl(c, EVP_CTRL_AEAD_SET_TAG, 16, noise));
    CHECK(!agreed && update(noise, 1 + below(40)));
    BOTH(EVP_CipherUpdate(c, NULL, &written[side], noise, 5));
    CHECK(!agreed);
}

// As OpenSSH does it: the whole IV is set once, and counts from packet to packet.
static void gcm_packets(void) {
    control(EVP_CTRL_AEAD_SET_IVLEN, 12, NULL);
    init(NULL, new_iv(), 1);
    control(EVP_CTRL_GCM_SET_IV_FIXED, -1, iv);
    for (int packets = 3; packets--;) {
        get(EVP_CTRL_GCM_IV_GEN, 1 + below(12));
        BOTH(EVP_Cipher(c, NULL, noise, 4));
        raw(noise, 1 + below(100));
        CHECK(EVP_Cipher(ctx[THEIRS], NULL, NULL, 0) == 0 && EVP_Cipher(ctx[OURS], NULL, NULL, 0) == 0);
        get(EVP_CTRL_AEAD_GET_TAG, 16);
    }
}

static int tls_record(const uint8_t *record, int len, int stated) {
    uint8_t header[13] = {[8] = 23, 3, 3, (uint8_t)(stated >> 8), (uint8_t)stated};
    control(EVP_CTRL_AEAD_TLS1_AAD, sizeof header, header);
    return update_in_place(record, len);
}

static void gcm_records(void) {
    int len = some_length() % (LONGEST - 24), forged = !below(3);
    control(EVP_CTRL_AEAD_SET_IVLEN, 12, NULL);
    init(NULL, new_iv(), 1);
    control(EVP_CTRL_GCM_SET_IV_FIXED, -1, iv);
    for (int records = 2; records--;) CHECK(tls_record(fill(plain, len + 24), len + 24, len + 8));
    memcpy(cipher, output[OURS], len + 24);
    cipher[below(len + 24)] ^= forged;
    init(NULL, NULL, 0);
    control(EVP_CTRL_GCM_SET_IV_FIXED, 4, iv);
    CHECK(tls_record(cipher, len + 24, len + 24) == !forged);
    CHECK(forged || memcmp(output[OURS] + 8, plain + 8, len) == 0);
}

static void aes_sequence(const char *name) {
    void (*const gcm_steps[])(void) = {gcm_message, gcm_message, gcm_out_of_order, gcm_packets, gcm_records};
    ctx[THEIRS] = context_for(name, "default", 1), ctx[OURS] = context_for(name, "taes", 1);
    const EVP_CIPHER *theirs = EVP_CIPHER_CTX_get0_cipher(ctx[THEIRS]), *ours = EVP_CIPHER_CTX_get0_cipher(ctx[OURS]);
    CHECK(EVP_CIPHER_get_flags(ours) == EVP_CIPHER_get_flags(theirs));
    CHECK(EVP_CIPHER_get_nid(ours) == EVP_CIPHER_get_nid(theirs));
    CHECK(EVP_CIPHER_get_block_size(ours) == EVP_CIPHER_get_block_size(theirs));
    CHECK(EVP_CIPHER_get_key_length(ours) == EVP_CIPHER_get_key_length(theirs));
    mode = EVP_CIPHER_get_mode(theirs);
    init(fill(key, sizeof key), new_iv(), below(2));
    if (mode == EVP_CIPH_GCM_MODE)
        for (int steps = 6; steps--;) gcm_steps[below(COUNT(gcm_steps))]();
    else
        for (int steps = 30; steps--;) step_without_tag();
    EVP_CIPHER_CTX_free(ctx[THEIRS]), EVP_CIPHER_CTX_free(ctx[OURS]);
}

static void t_aes_message(int bits, int new_tweak) {
    // Updates of whole blocks have a path of their own.
    int len = some_length(), total = 0, piece, count, odd = below(2) ? 0 : 15;
    taes_key *expanded;
    taes_mode *whole;
    CHECK(!taes_key_new(key, bits / 8, NULL, &expanded));
    CHECK(!taes_mode_taes(expanded, new_tweak ? new_iv() : iv, 16, 0, 0, &whole));
    encrypting = below(2);
    int sound = !(encrypting ? taes_mode_encrypt : taes_mode_decrypt)(whole, fill(plain, len), cipher, len);
    taes_mode_free(whole), taes_key_free(expanded);

    CHECK(EVP_CipherInit_ex2(ctx[OURS], NULL, NULL, new_tweak ? iv : NULL, encrypting, NULL));
    CHECK(EVP_CIPHER_CTX_set_padding(ctx[OURS], below(2)));
    for (int at = 0; at < len; at += piece, total += count) {
        piece = some_of(len - at);
        if (piece > 15) piece &= ~15 | odd;
        else if (!odd) piece = len - at < 16 ? len - at : 16;
        CHECK(our_update(opened + total, &count, plain + at, piece));
        if (!below(4)) replace_with_copy(OURS);
    }
    uint8_t next[16], *last = malloc(EVP_CIPHER_CTX_get_block_size(ctx[OURS]));
    CHECK(EVP_CIPHER_CTX_get_updated_iv(ctx[OURS], next, 16) && next[15] == (uint8_t)(iv[15] + total / 16));
    CHECK(EVP_CipherFinal_ex(ctx[OURS], last, &count) == sound && (*queued(OURS) == 0) == sound);
    memcpy(opened + total, last, count);
    free(last);
    if (!sound) return;
    CHECK(total + count == len && memcmp(opened, cipher, len) == 0);
    CHECK(EVP_CipherInit_ex2(ctx[OURS], NULL, NULL, NULL, -1, NULL));
    CHECK(len == 0 || (EVP_Cipher(ctx[OURS], plain, plain, len) == len && memcmp(plain, cipher, len) == 0));
}

static void t_aes_sequence(const char *name) {
    ctx[OURS] = context_for(name, "taes", 1);
    CHECK(EVP_CipherInit_ex2(ctx[OURS], NULL, fill(key, sizeof key), NULL, -1, NULL));
    for (int i = 0; i < 8; i++) t_aes_message(atoi(name + strlen("T-AES-")), i == 0 || below(2));
    EVP_CIPHER_CTX_free(ctx[OURS]);
}

#if OPENSSL_VERSION_PREREQ(3, 5)
// A key object, which is often of a length that AES or this cipher does not take.
static void key_object_sequence(const char *name) {
    const char *queries[] = {"provider=default", "provider=taes"};
    const uint8_t *bytes;
    size_t len = 8 * (size_t)below(6), exported;
    EVP_SKEY *object[2];
    ctx[THEIRS] = context_for(name, "default", 1), ctx[OURS] = context_for(name, "taes", 1);
    fill(key, sizeof key), new_iv();
    BOTH((object[side] = EVP_SKEY_import_raw_key(NULL, "AES", key, len, queries[side])) != NULL);
    if (agreed) {
        CHECK(EVP_SKEY_get0_raw_key(object[OURS], &bytes, &exported) && exported == len && !memcmp(bytes, key, len));
        BOTH(EVP_CipherInit_SKEY(c, NULL, object[side], iv, EVP_CIPHER_CTX_get_iv_length(c), 1, NULL));
    }
    EVP_SKEY_free(object[THEIRS]), EVP_SKEY_free(object[OURS]);
    update(fill(noise, 40), 40);
    EVP_CIPHER_CTX_free(ctx[THEIRS]), EVP_CIPHER_CTX_free(ctx[OURS]);
}
#else
static void key_object_sequence(const char *name) { (void)name; }
#endif

static void sequence(const char *name) {
    if (*name == 'T') t_aes_sequence(name);
    else aes_sequence(name), key_object_sequence(name);
}

int main(int argc, char **argv) { return run(argc, argv, (const char *[]){AES_NAMES, "T-AES-%d", NULL}, sequence); }
