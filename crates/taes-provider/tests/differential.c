// Random sequences of EVP calls, which must give the same results from us as from the default
// provider. T-AES, which that lacks, is compared with one call of the C interface.
// Usage: differential [SEQUENCES [FIRST_SEED]]

#include <taes.h>

#include "check.h"

enum { THEIRS, OURS, LONGEST = 5000, MARGIN = 64, FILLER = 0xa5 };

static uint64_t state;

// SplitMix64.
static int below(int bound) {
    uint64_t z = state += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return (int)((z ^ z >> 31) % (uint64_t)bound);
}

static uint8_t *fill(uint8_t *bytes, int len) {
    for (int i = 0; i < len; i++) bytes[i] = (uint8_t)below(256);
    return bytes;
}

static int some_length(void) {
    const int bounds[] = {3, 18, 50, 50, 300, LONGEST};
    int len = below(bounds[below(COUNT(bounds))]);
    return below(3) ? len : len & ~15;
}

static int some_of(int left) {
    int len = some_length();
    return len < left ? len : left;
}

static EVP_CIPHER_CTX *ctx[2];
static uint8_t key[64], iv[128], noise[LONGEST];
static int mode, encrypting;

// Every failure of ours, and nothing else, leaves a reason.
static int reported(int result) {
    if (result > 0) CHECK(ERR_peek_error() == 0);
    else CHECK(ERR_reason_error_string(ERR_peek_error()) != NULL);
    ERR_clear_error();
    return result;
}

// Makes a call on the context `c` of each side, which must agree in `agreed`.
static int agreed;
#define BOTH(call)                               \
    do {                                         \
        int side = THEIRS;                       \
        EVP_CIPHER_CTX *c = ctx[side];           \
        agreed = (call);                         \
        ERR_clear_error();                       \
        c = ctx[side = OURS];                    \
        CHECK(reported(call) == agreed);         \
    } while (0)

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
    return reported(result);
}

static uint8_t output[2][LONGEST + MARGIN];
static int written[2];

static int same_output(void) {
    CHECK(written[OURS] == written[THEIRS]);
    CHECK(memcmp(output[OURS], output[THEIRS], written[OURS]) == 0);
    return agreed;
}

// The default provider gets buffers that are apart: it garbles others once it holds bytes back.
static int update(const uint8_t *in, int len) {
    agreed = EVP_CipherUpdate(ctx[THEIRS], output[THEIRS], &written[THEIRS], in, len);
    ERR_clear_error();
    CHECK(our_update(output[OURS], &written[OURS], in, len) == agreed);
    return same_output();
}

static int finish(void) {
    BOTH(EVP_CipherFinal_ex(c, output[side], &written[side]));
    return same_output();
}

static void raw(const uint8_t *in, int len) {
    // Zero is success here, and -1 failure. Some versions give -1 for a call that writes nothing.
    BOTH((written[side] = EVP_Cipher(c, output[side], in, len)) > 0);
    if (agreed) same_output();
}

static void replace_with_copy(int side) {
    EVP_CIPHER_CTX *copy = EVP_CIPHER_CTX_new();
    CHECK(EVP_CIPHER_CTX_copy(copy, ctx[side]));
    // Going on with the original must not move the copy.
    int len;
    EVP_CipherUpdate(ctx[side], output[side], &len, noise, 33);
    ERR_clear_error();
    EVP_CIPHER_CTX_free(ctx[side]);
    ctx[side] = copy;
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
    if (mode == EVP_CIPH_GCM_MODE) return;
    // Zero also stands for failure here, so callers would leave a reason on the queue unread.
    CHECK(EVP_CIPHER_CTX_get_tag_length(ctx[OURS]) == 0 && ERR_peek_error() == 0);
    CHECK(EVP_CIPHER_CTX_get_num(ctx[OURS]) == EVP_CIPHER_CTX_get_num(ctx[THEIRS]));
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

static void step_without_tag(void) {
    int len = some_length(), blocks = mode == EVP_CIPH_ECB_MODE || mode == EVP_CIPH_CBC_MODE;
    switch (below(12)) {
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
        if (!finish()) init(NULL, NULL, encrypting);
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
    BOTH(EVP_CipherUpdate(c, output[side], &written[side], memcpy(output[side], record, len), len));
    return agreed && same_output();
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
    CHECK(reported(EVP_CipherFinal_ex(ctx[OURS], last, &count)) == sound);
    memcpy(opened + total, last, count);
    free(last);
    if (!sound) return;
    CHECK(total + count == len && memcmp(opened, cipher, len) == 0);
    CHECK(EVP_CipherInit_ex2(ctx[OURS], NULL, NULL, NULL, -1, NULL));
    CHECK(len == 0 || (EVP_Cipher(ctx[OURS], plain, plain, len) == len && memcmp(plain, cipher, len) == 0));
}

static void t_aes_sequence(const char *name, int bits) {
    ctx[OURS] = context_for(name, "taes", 1);
    CHECK(EVP_CipherInit_ex2(ctx[OURS], NULL, fill(key, sizeof key), NULL, -1, NULL));
    for (int i = 0; i < 8; i++) t_aes_message(bits, i == 0 || below(2));
    EVP_CIPHER_CTX_free(ctx[OURS]);
}

int main(int argc, char **argv) {
    const char *modes[] = {"ECB", "CBC", "CFB", "CFB8", "OFB", "CTR", "XTS", "GCM", NULL};
    int sequences = argc > 1 ? atoi(argv[1]) : 100, first = argc > 2 ? atoi(argv[2]) : 0;
    load_providers();
    for (int seed = first; seed < first + sequences; seed++)
        for (int bits = 128; bits <= 256; bits += 64)
            for (size_t i = 0; i < COUNT(modes); i++) {
                char name[16];
                if (modes[i]) snprintf(name, sizeof name, "AES-%d-%s", bits, modes[i]);
                else snprintf(name, sizeof name, "T-AES-%d", bits);
                snprintf(trying, sizeof trying, "%s, seed %d", name, seed);
                state = (uint64_t)seed << 16 | bits << 4 | i;
                if (!modes[i]) t_aes_sequence(name, bits);
                else if (strcmp(name, "AES-192-XTS") != 0) aes_sequence(name);
            }
    unload_providers();
    return EXIT_SUCCESS;
}
