// intel-ipsec-mb, by its cheapest calls: direct ones for GCM, and else an unchecked burst of one job.

#define NO_COMPAT_IMB_API_053
#include <intel-ipsec-mb.h>

#include "job.h"

struct state {
    _Alignas(64) struct gcm_key_data gcm;
    _Alignas(64) uint8_t forward[15 * 16], inverse[15 * 16];
    struct gcm_context_data message;
    IMB_JOB job;
    IMB_MGR *manager;
};

static const char *version(void) { return "ipsec-mb " IMB_VERSION_STR; }

static void expand(struct state *s, const struct job *j) {
    IMB_MGR *m = s->manager;
    if (j->mode == GCM || j->mode == GCM_KEY) {
        (j->key_len == 16 ? m->gcm128_pre : m->gcm256_pre)(j->key, &s->gcm);
    } else {
        (j->key_len == 16 ? m->keyexp_128 : m->keyexp_256)(j->key, s->forward, s->inverse);
    }
}

static void *start(const struct job *j, const char *backend) {
    static IMB_MGR *manager;
    if (j->mode == XTS || j->mode == TAES) return NULL;
    // The library keeps the length of a CBC encryption in 16 bits.
    if (j->mode == CBC && !j->decrypt && j->len > UINT16_MAX) return NULL;
    if (!manager) {
        manager = alloc_mb_mgr(0);
        // In version 1.3, its AVX2 code is its AES-NI code.
        if (strcmp(backend, widest_backend())) init_mb_mgr_avx2(manager);
        else init_mb_mgr_auto(manager, NULL);
    }
    struct state *s = memset(aligned_alloc(64, sizeof *s), 0, sizeof *s);
    s->manager = manager;
    expand(s, j);
    s->job = (IMB_JOB){
        .cipher_mode = j->mode == CTR ? IMB_CIPHER_CNTR : IMB_CIPHER_CBC,
        .cipher_direction = j->decrypt ? IMB_DIR_DECRYPT : IMB_DIR_ENCRYPT,
        .enc_keys = s->forward,
        .dec_keys = s->inverse,
        .key_len_in_bytes = j->key_len,
        .iv_len_in_bytes = 16,
    };
    return s;
}

// The library leaves it to its caller to compare tags.
static bool equal(const uint8_t *tag, const uint8_t *other) {
    uint64_t a[2], b[2];
    memcpy(a, tag, 16);
    memcpy(b, other, 16);
    return !((a[0] ^ b[0]) | (a[1] ^ b[1]));
}

static bool run(void *state, struct job *j, size_t calls) {
    struct state *s = state;
    IMB_MGR *m = s->manager;
    bool good = true;
    if (j->mode == KEY || j->mode == GCM_KEY) {
        REPEAT expand(s, j);
    } else if (j->mode == GCM && j->decrypt) {
        aes_gcm_enc_dec_t decrypt = j->key_len == 16 ? m->gcm128_dec : m->gcm256_dec;
        REPEAT {
            uint8_t tag[16];
            decrypt(&s->gcm, &s->message, j->out, j->in, j->len, j->iv, j->aad, j->aad_len, tag, 16);
            good &= equal(tag, j->tags[call & 1]);
        }
    } else if (j->mode == GCM) {
        aes_gcm_enc_dec_t encrypt = j->key_len == 16 ? m->gcm128_enc : m->gcm256_enc;
        REPEAT encrypt(&s->gcm, &s->message, j->out, j->in, j->len, j->iv, j->aad, j->aad_len, j->tags[0], 16);
    } else {
        IMB_JOB *job = &s->job;
        REPEAT {
            job->iv = j->iv;
            job->src = j->in;
            job->dst = j->out;
            job->msg_len_to_cipher_in_bytes = j->len;
            job->status = IMB_STATUS_BEING_PROCESSED;
            good &= IMB_SUBMIT_CIPHER_BURST_NOCHECK(m, job, 1, job->cipher_mode, job->cipher_direction, j->key_len) == 1;
        }
    }
    return good;
}

const struct library IPSEC = {version, start, run};
