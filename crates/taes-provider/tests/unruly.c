// Calls in any order, with parameters of any name, type and size. Most of them fail, and we must
// fail as the default provider does and be left in the same state. Only the calls in refusals.c are
// avoided, on which that provider gives garbage or crashes.
// Usage: unruly [SEQUENCES [FIRST_SEED]]

#include "pair.h"

#define ONE_OF(...) ((const int[]){__VA_ARGS__})[below(COUNT(((const int[]){__VA_ARGS__})))]

enum { MOST_PARAMS = 3, ROOM = 160 };

static int is_gcm, in_blocks, key_encrypts, offsets_are_checked;

static const struct {
    const char *name;
    unsigned type;
} known[] = {
#define NUMBER(name) {name, OSSL_PARAM_UNSIGNED_INTEGER}
#define BYTES(name) {name, OSSL_PARAM_OCTET_STRING}
    NUMBER("keylen"), NUMBER("ivlen"), NUMBER("taglen"), NUMBER("padding"), NUMBER("num"), NUMBER("use-bits"),
    NUMBER("tls-version"), NUMBER("tls-mac-size"), NUMBER("tlsaadpad"), NUMBER("iv-generated"),
    BYTES("iv"), BYTES("updated-iv"), BYTES("tag"), BYTES("tag"), BYTES("tlsaad"), BYTES("tlsivfixed"),
    BYTES("tlsivinv"), BYTES("tlsivgen"), {"tls-mac", OSSL_PARAM_OCTET_PTR},
    // Neither provider knows these, at least for AES in these modes.
    NUMBER("fips-indicator"), NUMBER("no such %s"), NUMBER("KEYLEN"), NUMBER(""), BYTES("randkey"), BYTES("alg_id_param"),
    {"cts_mode", OSSL_PARAM_UTF8_STRING},
};

static OSSL_PARAM params[2][MOST_PARAMS + 1];
static _Alignas(8) uint8_t values[2][MOST_PARAMS][ROOM];

static int is(const OSSL_PARAM *param, const char *name) { return strcmp(param->key, name) == 0; }

static int some_number(const OSSL_PARAM *param) {
    if (is(param, "ivlen")) return ONE_OF(-1, 0, 8, 12, 12, 13, 16, 128, 129);
    if (is(param, "num") && !offsets_are_checked) return mode == EVP_CIPH_CTR_MODE ? 0 : below(16);
    return ONE_OF(-1, 0, 0, 0, 1, 1, 5, 15, 16, 20, 24, 32, 64);
}

static size_t some_size(const OSSL_PARAM *param) {
    if (is(param, "tlsivfixed")) return (size_t)ONE_OF(-1, -1, 0, 3, 4, 4, 5, 8);
    if (is(param, "tlsivinv")) return (size_t)below(9);
    return (size_t)ONE_OF(0, 1, 8, 11, 12, 13, 13, 15, 16, 16, 16, 17, 128, ROOM);
}

static void make_number(OSSL_PARAM *param) {
    __int128 number = some_number(param);
    param->data_size = (size_t)ONE_OF(1, 2, 3, 4, 4, 4, 8, 8, 8, 16);
    if (param->data_type == OSSL_PARAM_REAL) {
        double real = (double)number + (below(4) ? 0 : 0.5);
        memcpy(param->data, &real, sizeof real);
    } else {
        memcpy(param->data, &number, sizeof number);
    }
}

static int reads_null_numbers(void) { return OPENSSL_version_major() == 3 && OPENSSL_version_minor() < 2; }

static void make_param(OSSL_PARAM *param, uint8_t *value, int to_set) {
    int which = below(COUNT(known));
    unsigned type = below(5) ? known[which].type : 1 + (unsigned)below(7);
    *param = (OSSL_PARAM){known[which].name, type, fill(value, ROOM), 0, OSSL_PARAM_UNMODIFIED};
    if (type <= OSSL_PARAM_REAL) make_number(param);
    else param->data_size = some_size(param);
    // A TLS header's length, which is sometimes too short.
    if (type == OSSL_PARAM_OCTET_STRING && below(4)) value[11] = 0, value[12] %= 64;
    int needs_data = to_set && (is(param, "tlsaad") || is(param, "tlsivfixed") || reads_null_numbers());
    if (type == known[which].type && !needs_data && !below(10)) param->data = NULL;
}

// The same list for each side.
static int make_params(int to_set) {
    int count = ONE_OF(0, 1, 1, 1, 1, 2, 2, MOST_PARAMS);
    for (int i = 0; i < count; i++) {
        make_param(&params[THEIRS][i], values[THEIRS][i], to_set);
        params[OURS][i] = params[THEIRS][i];
        if (params[OURS][i].data) params[OURS][i].data = memcpy(values[OURS][i], values[THEIRS][i], ROOM);
    }
    params[THEIRS][count] = params[OURS][count] = OSSL_PARAM_construct_end();
    return count;
}

static const char *described(int count) {
    static char text[400];
    char *end = text + sprintf(text, "parameters");
    for (const OSSL_PARAM *p = params[OURS]; p < params[OURS] + count; p++)
        end += sprintf(end, " (%s, type %u, size %zd%s)", p->key, p->data_type, p->data_size, p->data ? "" : ", NULL");
    return text;
}

static void set_some(void) {
    int count = make_params(1), theirs = EVP_CIPHER_CTX_set_params(ctx[THEIRS], params[THEIRS]);
    const char *codes = queued(THEIRS);
    compare(theirs, codes, EVP_CIPHER_CTX_set_params(ctx[OURS], params[OURS]), described(count));
}

static int same_answer(const OSSL_PARAM *theirs, const OSSL_PARAM *ours) {
    if (ours->return_size != theirs->return_size) return 0;
    // Whether this stays 1 once the caller has given an IV changes between patch releases.
    if (is(ours, "iv-generated") || !ours->data) return 1;
    if (memcmp(ours->data, theirs->data, ROOM) == 0) return 1;
    if (ours->data_type != OSSL_PARAM_OCTET_PTR) return 0;
    const uint8_t *their_bytes = *(uint8_t **)theirs->data, *our_bytes = *(uint8_t **)ours->data;
    if (is(ours, "tls-mac")) return our_bytes - output[OURS] == their_bytes - output[THEIRS];
    return memcmp(our_bytes, their_bytes, ours->return_size) == 0;
}

static void get_some(void) {
    int count = make_params(0), theirs = EVP_CIPHER_CTX_get_params(ctx[THEIRS], params[THEIRS]);
    const char *codes = queued(THEIRS);
    compare(theirs, codes, EVP_CIPHER_CTX_get_params(ctx[OURS], params[OURS]), described(count));
    for (int i = 0; agreed && i < count; i++)
        compare(1, "", same_answer(&params[THEIRS][i], &params[OURS][i]), described(count));
}

// The controls, which libcrypto turns into parameters.
static void control_some(void) {
    int command = ONE_OF(EVP_CTRL_AEAD_SET_IVLEN, EVP_CTRL_AEAD_GET_TAG, EVP_CTRL_AEAD_SET_TAG, EVP_CTRL_AEAD_TLS1_AAD,
                         EVP_CTRL_GCM_IV_GEN, EVP_CTRL_RAND_KEY, EVP_CTRL_AEAD_SET_MAC_KEY, EVP_CTRL_SET_KEY_LENGTH);
    int len = ONE_OF(0, 8, 12, 13, 13, 16, 16, 17, 32);
    memcpy(output[OURS], fill(output[THEIRS], ROOM), ROOM);
    BOTH(EVP_CIPHER_CTX_ctrl(c, command, len, output[side]));
    CHECK(memcmp(output[OURS], output[THEIRS], ROOM) == 0);
}

static void init_some(void) {
    // GCM needs an IV with a key, unless there is none yet. A key of ECB, CBC or XTS has a direction.
    const uint8_t *new_key = below(2) ? fill(key, sizeof key) : NULL;
    const uint8_t *new_iv = below(2) || (is_gcm && new_key && key_encrypts >= 0) ? fill(iv, sizeof iv) : NULL;
    int directed = (in_blocks || mode == EVP_CIPH_XTS_MODE) && key_encrypts >= 0;
    if (new_key && !below(8)) memset(key, 7, sizeof key);
    encrypting = directed && !new_key ? key_encrypts : below(2);
    int with_params = !below(4);
    make_params(1);
    BOTH(EVP_CipherInit_ex2(c, NULL, new_key, new_iv, encrypting, with_params ? params[side] : NULL));
    if (!new_key) return;
    if (!agreed) {
        // Whether the key was taken shows in the next bytes, but only in the old direction.
        if (!with_params && directed) BOTH(EVP_CipherInit_ex2(c, NULL, NULL, NULL, encrypting = key_encrypts, NULL));
        if (!with_params) return;
        size_t key_len = (size_t)EVP_CIPHER_get_key_length(EVP_CIPHER_CTX_get0_cipher(ctx[OURS]));
        size_t iv_len = (size_t)EVP_CIPHER_get_iv_length(EVP_CIPHER_CTX_get0_cipher(ctx[OURS]));
        OSSL_PARAM lengths[] = {OSSL_PARAM_size_t("keylen", &key_len), OSSL_PARAM_size_t("ivlen", &iv_len), {0}};
        fill(key, sizeof key);
        BOTH(EVP_CipherInit_ex2(c, NULL, key, iv, encrypting, lengths));
        CHECK(agreed);
    }
    key_encrypts = encrypting;
}

// After a wrong tag, the default provider's GCM goes on with a hash that it has spoilt.
static void after_end(int succeeded) {
    if (!is_gcm || succeeded) return;
    BOTH(EVP_CipherInit_ex2(c, NULL, NULL, iv, -1, NULL));
    CHECK(agreed);
}

static void give_data(void) {
    int len = some_length() % 200, raw = !below(3);
    int takes_null = is_gcm || mode == EVP_CIPH_XTS_MODE;
    int no_output = takes_null && !below(4), no_input = takes_null && !below(12);
    // With a TLS header, the default provider would take two NULLs for a record in place.
    if (no_input && no_output) len %= 23;
    int in_place = !in_blocks && !no_output && below(2);
    if (raw) len = in_blocks ? len & ~15 : len + is_gcm;
    memcpy(output[OURS], memcpy(output[THEIRS], fill(noise, len), len), len);
#define ARGUMENT no_input ? NULL : in_place ? output[side] : noise
    if (raw) BOTH(written[side] = EVP_Cipher(c, no_output ? NULL : output[side], ARGUMENT, len));
    else BOTH(EVP_CipherUpdate(c, no_output ? NULL : output[side], &written[side], ARGUMENT, len));
    int succeeded = raw ? agreed >= 0 : agreed;
    if (succeeded) same_output();
    if (in_place) CHECK(memcmp(output[OURS], output[THEIRS], len) == 0);
    if (no_input) after_end(succeeded);
}

// Programs keep the address of the running IV. OpenSSH used to set the IV through it.
static uint8_t *live_iv[2];

static void use_live_iv(void) {
    if (is_gcm || mode == EVP_CIPH_ECB_MODE) return;
    if (!live_iv[OURS]) BOTH((live_iv[side] = EVP_CIPHER_CTX_iv_noconst(c)) != NULL);
    CHECK(memcmp(live_iv[OURS], live_iv[THEIRS], 16) == 0);
    if (below(2) && EVP_CIPHER_CTX_get_num(ctx[OURS]) == 0) memcpy(live_iv[OURS], fill(live_iv[THEIRS], 16), 16);
}

static void same_list(const OSSL_PARAM *theirs, const OSSL_PARAM *ours) {
    int more = 0;
    for (const OSSL_PARAM *p = ours; p->key; p++) more++;
    for (const OSSL_PARAM *p = theirs; p->key; p++, more--) {
        const OSSL_PARAM *twin = OSSL_PARAM_locate_const(ours, p->key);
        CHECK(twin && twin->data_type == p->data_type && twin->data_size == p->data_size);
    }
    CHECK(more == 0);
}

static void same_description(const EVP_CIPHER *theirs, const EVP_CIPHER *ours) {
    same_list(EVP_CIPHER_gettable_params(theirs), EVP_CIPHER_gettable_params(ours));
    same_list(EVP_CIPHER_gettable_ctx_params(theirs), EVP_CIPHER_gettable_ctx_params(ours));
    same_list(EVP_CIPHER_settable_ctx_params(theirs), EVP_CIPHER_settable_ctx_params(ours));
    for (const OSSL_PARAM *p = EVP_CIPHER_gettable_params(theirs); p->key; p++) {
        int answer[2] = {-1, -1};
        BOTH(EVP_CIPHER_get_params((EVP_CIPHER *)(side == OURS ? ours : theirs),
                                   (OSSL_PARAM[]){OSSL_PARAM_int(p->key, &answer[side]), OSSL_PARAM_int("other", NULL), {0}}));
        CHECK(agreed && answer[OURS] == answer[THEIRS]);
    }
}

static void step(void) {
    int choice = below(16), number = ONE_OF(0, 1, 16, 32, 64);
    if (choice < 3) init_some();
    else if (choice < 6) set_some();
    else if (choice < 8) get_some();
    else if (choice < 12) give_data();
    else if (choice == 12) after_end(finish());
    else if (choice == 13) control_some();
    else if (choice == 14) use_live_iv();
    else if (below(2)) BOTH(EVP_CIPHER_CTX_set_key_length(c, number));
    else BOTH(EVP_CIPHER_CTX_set_padding(c, number));
}

static void sequence(const char *name) {
    EVP_CIPHER_CTX *probe = context_for("AES-128-OFB", "default", 1);
    offsets_are_checked = !EVP_CIPHER_CTX_set_num(probe, 16);
    EVP_CIPHER_CTX_free(probe), ERR_clear_error();

    encrypting = below(2), key_encrypts = -1, live_iv[OURS] = NULL;
    ctx[THEIRS] = context_for(name, "default", encrypting), ctx[OURS] = context_for(name, "taes", encrypting);
    same_description(EVP_CIPHER_CTX_get0_cipher(ctx[THEIRS]), EVP_CIPHER_CTX_get0_cipher(ctx[OURS]));
    mode = EVP_CIPHER_CTX_get_mode(ctx[THEIRS]);
    is_gcm = mode == EVP_CIPH_GCM_MODE, in_blocks = mode == EVP_CIPH_ECB_MODE || mode == EVP_CIPH_CBC_MODE;
    for (int steps = is_gcm ? 400 : 100; steps--;) step();
    EVP_CIPHER_CTX_free(ctx[THEIRS]), EVP_CIPHER_CTX_free(ctx[OURS]);
}

int main(int argc, char **argv) { return run(argc, argv, (const char *[]){AES_NAMES, NULL}, sequence); }
