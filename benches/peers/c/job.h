// What a C library is asked to do. src/job.rs and src/c.rs hold the same declarations.

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum mode { GCM, XTS, CTR, CBC, TAES, KEY, GCM_KEY, MANY_CBC, MANY_CFB, MANY_OFB, MANY_CMAC };

// The messages in a job for many. They follow each other in the buffers, as CMAC's tags do in `out`.
#define MANY 16

struct job {
    enum mode mode;
    bool decrypt;
    // XTS takes a second key from the bytes after the first.
    uint8_t key[64];
    size_t key_len;
    // GCM takes 12 bytes of it.
    uint8_t iv[16];
    uint8_t aad[64];
    size_t aad_len;
    // GCM encryption writes tags[0]. Decryption alternates between the two: see Job::reset.
    uint8_t tags[2][16];
    const uint8_t *in;
    uint8_t *out;
    // Of each message.
    size_t len;
};

struct library {
    const char *(*version)(void);
    // NULL if the library cannot do this job with registers as wide as those of our `backend`.
    void *(*start)(const struct job *job, const char *backend);
    // Does the job `calls` times, and tells whether every call succeeded.
    bool (*run)(void *state, struct job *job, size_t calls);
};

#define REPEAT for (size_t call = 0; call < calls; call++)

// The backend that taes chooses on this CPU.
const char *widest_backend(void);
