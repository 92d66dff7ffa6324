// intel-ipsec-mb, by its cheapest calls: direct ones for GCM, and else an unchecked burst of jobs.

#define NO_COMPAT_IMB_API_053
#include <intel-ipsec-mb.h>

#include "job.h"

struct state {
    _Alignas(64) struct gcm_key_data gcm;
    _Alignas(64) uint8_t forward[15 * 16], inverse[15 * 16];
    _Alignas(64) uint8_t subkeys[2][16];
    struct gcm_context_data message;
    IMB_JOB jobs[MANY];
    IMB_MGR *manager;
};

// Bursts of CFB and CMAC came with version 2.
#if IMB_VERSION_NUM >= IMB_VERSION(2, 0, 0)
#define LACKS(mode) ((mode) == XTS || (mode) == TAES || (mode) == MANY_OFB)
#else
#define LACKS(mode) ((mode) == XTS || (mode) == TAES || (mode) > MANY_CBC)
#define IMB_CIPHER_CFB IMB_CIPHER_NULL
#endif

// Newer versions have VAES code for AVX2, but choose it only on CPUs with GFNI, which AES does not need.
// A static library lets us name the code of each width.
__attribute__((weak)) void init_mb_mgr_avx2_t1_internal(IMB_MGR *, int), init_mb_mgr_avx2_t2_internal(IMB_MGR *, int);

static IMB_MGR *manager_for(const char *backend) {
    IMB_MGR *manager = alloc_mb_mgr(0);
    if (strcmp(backend, widest_backend())) init_mb_mgr_avx2(manager);
    else init_mb_mgr_auto(manager, NULL);
    if (init_mb_mgr_avx2_t2_internal && !strcmp(backend, "vaes256")) init_mb_mgr_avx2_t2_internal(manager, 1);
    if (init_mb_mgr_avx2_t1_internal && !strcmp(backend, "aesni")) init_mb_mgr_avx2_t1_internal(manager, 1);
    return manager;
}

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
    if (LACKS(j->mode)) return NULL;
    // The library keeps the length of a CBC encryption in 16 bits.
    if (j->mode == CBC && !j->decrypt && j->len > UINT16_MAX) return NULL;
    if (!manager) manager = manager_for(backend);
    struct state *s = memset(aligned_alloc(64, sizeof *s), 0, sizeof *s);
    s->manager = manager;
    expand(s, j);
    bool short_key = j->key_len == 16;
    if (j->mode == MANY_CMAC) {
        (short_key ? manager->cmac_subkey_gen_128 : manager->cmac_subkey_gen_256)(s->forward, s->subkeys[0], s->subkeys[1]);
    }
    for (size_t i = 0; i < (j->mode >= MANY_CBC ? MANY : 1); i++) {
        s->jobs[i] = (IMB_JOB){
            .cipher_mode = j->mode == CTR ? IMB_CIPHER_CNTR : j->mode == MANY_CFB ? IMB_CIPHER_CFB : IMB_CIPHER_CBC,
            .cipher_direction = j->decrypt ? IMB_DIR_DECRYPT : IMB_DIR_ENCRYPT,
            .enc_keys = s->forward,
            .dec_keys = s->inverse,
            .key_len_in_bytes = j->key_len,
            .iv_len_in_bytes = 16,
            .src = j->in + i * j->len,
            .dst = j->out + i * j->len,
            .msg_len_to_cipher_in_bytes = j->len,
            .hash_alg = short_key ? IMB_AUTH_AES_CMAC : IMB_AUTH_AES_CMAC_256,
            .u.CMAC = {s->forward, s->subkeys[0], s->subkeys[1]},
            .auth_tag_output = j->out + 16 * i,
            .auth_tag_output_len_in_bytes = 16,
        };
    }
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
    } else if (j->mode >= MANY_CBC) {
        IMB_JOB *jobs = s->jobs;
        REPEAT {
            for (size_t i = 0; i < MANY; i++) {
                jobs[i].iv = j->iv;
                jobs[i].msg_len_to_hash_in_bytes = j->len;
                jobs[i].status = IMB_STATUS_BEING_PROCESSED;
            }
            good &= MANY == (j->mode == MANY_CMAC
                ? IMB_SUBMIT_HASH_BURST_NOCHECK(m, jobs, MANY, jobs->hash_alg)
                : IMB_SUBMIT_CIPHER_BURST_NOCHECK(m, jobs, MANY, jobs->cipher_mode, IMB_DIR_ENCRYPT, j->key_len));
        }
    } else {
        IMB_JOB *job = s->jobs;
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
