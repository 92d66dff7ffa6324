#include <taes.h>

#include "job.h"

struct state {
    const char *backend;
    taes_gcm *gcm;
    taes_mode *mode;
};

static const char *version(void) { return "taes"; }

const char *widest_backend(void) {
    static taes_key *key;
    if (!key) taes_key_new((uint8_t[16]){0}, 16, NULL, &key);
    return taes_key_backend(key);
}

static void *start(const struct job *j, const char *backend) {
    struct state *s = calloc(1, sizeof *s);
    taes_key *key, *second;
    s->backend = strcmp(backend, widest_backend()) ? backend : NULL;
    taes_key_new(j->key, j->key_len, backend, &key);
    taes_key_new(j->key + j->key_len, j->key_len, backend, &second);
    switch (j->mode) {
    case GCM: taes_gcm_new(key, 16, &s->gcm); break;
    case XTS: taes_mode_xts(key, second, j->len, 0, &s->mode); break;
    case CTR: taes_mode_ctr(key, j->iv, 16, 0, &s->mode); break;
    case CBC: taes_mode_cbc(key, j->iv, 16, &s->mode); break;
    case TAES: taes_mode_taes(key, j->iv, 16, 0, 0, &s->mode); break;
    default: break;
    }
    taes_key_free(key);
    taes_key_free(second);
    return s;
}

static bool run(void *state, struct job *j, size_t calls) {
    struct state *s = state;
    int failed = 0;
    if (j->mode == KEY || j->mode == GCM_KEY) {
        REPEAT {
            taes_key *key;
            failed |= taes_key_new(j->key, j->key_len, s->backend, &key);
            if (j->mode == GCM_KEY) {
                failed |= taes_gcm_new(key, 16, &s->gcm);
                taes_gcm_free(s->gcm);
            }
            taes_key_free(key);
        }
    } else if (j->mode == GCM && j->decrypt) {
        REPEAT failed |= taes_gcm_open(s->gcm, j->iv, 12, j->aad, j->aad_len, j->in, j->out, j->len,
                                       j->tags[call & 1], 16);
    } else if (j->mode == GCM) {
        REPEAT failed |= taes_gcm_encrypt(s->gcm, j->iv, 12, j->aad, j->aad_len, j->in, j->out,
                                          j->len, j->tags[0]);
    } else {
        REPEAT {
            failed |= taes_mode_restart(s->mode, j->iv, 16);
            failed |= j->decrypt ? taes_mode_decrypt(s->mode, j->in, j->out, j->len)
                                 : taes_mode_encrypt(s->mode, j->in, j->out, j->len);
        }
    }
    return !failed;
}

const struct library TAES_C = {version, start, run};
