// What the differential tests share: seeded choices, and a context of each provider to make the
// same calls on. The two must agree in the result and in every code on the error queue.

#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/rand.h>
#include <sys/random.h>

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

static inline int some_of(int left) {
    int len = some_length();
    return len < left ? len : left;
}

static EVP_CIPHER_CTX *ctx[2];
static uint8_t key[64], iv[128], noise[LONGEST];
static int mode, encrypting;

// CRYPTO_R_PARAM_OF_INCOMPATIBLE_TYPE, which the headers of 3.0 lack.
enum { INCOMPATIBLE_TYPE = 129 };

// Takes the codes off the queue, as text. Each of ours comes with advice.
static const char *queued(int side) {
    static char codes[2][200];
    const char *file, *advice;
    char *end = codes[side];
    *end = 0;
    for (unsigned long code; (code = ERR_get_error_all(&file, NULL, NULL, &advice, NULL));) {
        CHECK(strcmp(file, "taes-provider") != 0 || (side == OURS && *advice));
        // These releases try two types for an IV, and leave the complaint about the first even if they succeed.
        int tries_types = OPENSSL_version_major() == 3 && OPENSSL_version_minor() < 6;
        if (tries_types && code == ERR_PACK(ERR_LIB_CRYPTO, 0, INCOMPATIBLE_TYPE)) continue;
        end += sprintf(end, " %08lX", code);
    }
    return codes[side];
}

static int agreed;

static void compare(int theirs, const char *their_codes, int ours, const char *call) {
    const char *our_codes = queued(OURS);
    int same = theirs == ours && strcmp(their_codes, our_codes) == 0;
    if (!same) fprintf(stderr, "%s\n  default: %d%s\n  taes:    %d%s\n", call, theirs, their_codes, ours, our_codes);
    CHECK(same);
    agreed = ours;
}

// Makes a call on the context `c` of each `side`, and leaves the result in `agreed`.
#define BOTH(call)                                   \
    do {                                             \
        int side = THEIRS;                           \
        EVP_CIPHER_CTX *c = ctx[side];               \
        int theirs_ = (call);                        \
        const char *codes_ = queued(THEIRS);         \
        c = ctx[side = OURS];                        \
        compare(theirs_, codes_, (call), #call);     \
        (void)c;                                     \
    } while (0)

static uint8_t output[2][LONGEST + MARGIN];
static int written[2];

static int same_output(void) {
    CHECK(written[OURS] == written[THEIRS]);
    CHECK(memcmp(output[OURS], output[THEIRS], written[OURS]) == 0);
    return agreed;
}

static int finish(void) {
    BOTH(EVP_CipherFinal_ex(c, output[side], &written[side]));
    return same_output();
}

static inline void replace_with_copy(int side) {
    EVP_CIPHER_CTX *copy = EVP_CIPHER_CTX_new();
    CHECK(EVP_CIPHER_CTX_copy(copy, ctx[side]));
    // Going on with the original must not move the copy.
    int len;
    EVP_CipherUpdate(ctx[side], output[side], &len, noise, 33);
    ERR_clear_error();
    EVP_CIPHER_CTX_free(ctx[side]);
    ctx[side] = copy;
}

// Both providers get the same "random" bytes: ours from the C library, and theirs from RAND_bytes.
enum { DRAWN = 0x5a };

ssize_t getrandom(void *bytes, size_t len, unsigned flags) {
    (void)flags;
    if (len) memset(bytes, DRAWN, len);
    return (ssize_t)len;
}

static int draw(unsigned char *bytes, int len) { return getrandom(bytes, (size_t)len, 0) == len; }

// Runs `sequence` for each seed and each of the `names`, in which %d stands for the key's size.
// The arguments are those of the program: [SEQUENCES [FIRST_SEED]].
static int run(int argc, char **argv, const char *const *names, void (*sequence)(const char *)) {
    static const RAND_METHOD fixed = {.bytes = draw};
    int sequences = argc > 1 ? atoi(argv[1]) : 100, first = argc > 2 ? atoi(argv[2]) : 0;
    load_providers();
    CHECK(RAND_set_rand_method(&fixed));
    for (int seed = first; seed < first + sequences; seed++)
        for (int bits = 128; bits <= 256; bits += 64)
            for (int i = 0; names[i]; i++) {
                char name[16];
                snprintf(name, sizeof name, names[i], bits);
                snprintf(trying, sizeof trying, "%s, seed %d", name, seed);
                state = (uint64_t)seed << 16 | bits << 4 | i;
                if (strcmp(name, "AES-192-XTS") != 0) sequence(name);
            }
    unload_providers();
    return EXIT_SUCCESS;
}

#define AES_NAMES \
    "AES-%d-ECB", "AES-%d-CBC", "AES-%d-CFB", "AES-%d-CFB8", "AES-%d-OFB", "AES-%d-CTR", "AES-%d-XTS", "AES-%d-GCM"
