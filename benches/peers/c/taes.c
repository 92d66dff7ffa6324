#include <taes.h>

#include "job.h"

struct state {
    taes_key *key;
    taes_gcm *gcm;
    taes_mode *mode;
    taes_message messages[MANY];
    taes_bytes texts[MANY];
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
    taes_key_new(j->key, j->key_len, backend, &key);
    taes_key_new(j->key + j->key_len, j->key_len, backend, &second);
    switch (j->mode) {
    case GCM:
    case GCM_KEY: taes_gcm_new(key, 16, &s->gcm); break;
    case XTS: taes_mode_xts(key, second, j->len, 0, &s->mode); break;
    case CTR: taes_mode_ctr(key, j->iv, 16, 0, &s->mode); break;
    case CBC: taes_mode_cbc(key, j->iv, 16, &s->mode); break;
    case TAES: taes_mode_taes(key, j->iv, 16, 0, 0, &s->mode); break;
    default: break;
    }
    for (size_t i = 0; j->mode >= MANY_CBC && i < MANY; i++) {
        s->texts[i] = (taes_bytes){j->in + i * j->len, j->len};
        s->messages[i] = (taes_message){NULL, j->in + i * j->len, j->out + i * j->len, j->len};
    }
    s->key = key;
    taes_key_free(second);
    return s;
}

static bool run(void *state, struct job *j, size_t calls) {
    struct state *s = state;
    int failed = 0;
    if (j->mode == KEY) {
        REPEAT failed |= taes_key_set(s->key, j->key, j->key_len);
    } else if (j->mode == GCM_KEY) {
        REPEAT failed |= taes_gcm_set_key(s->gcm, j->key, j->key_len);
    } else if (j->mode == MANY_CMAC) {
        REPEAT failed |= taes_many_cmac(s->key, s->texts, MANY, j->out);
    } else if (j->mode >= MANY_CBC) {
        REPEAT {
            for (size_t i = 0; i < MANY; i++) s->messages[i].iv = j->iv;
            failed |= (j->mode == MANY_CBC   ? taes_many_encrypt_cbc
                       : j->mode == MANY_CFB ? taes_many_encrypt_cfb
                                             : taes_many_encrypt_ofb)(s->key, s->messages, MANY);
        }
    } else if (j->mode == GCM && j->decrypt) {
        REPEAT failed |= taes_gcm_open(s->gcm, j->iv, 12, j->aad, j->aad_len, j->in, j->out, j->len,
                                       j->tags[call & 1], 16);
    } else if (j->mode == GCM) {
        REPEAT failed |= taes_gcm_encrypt(s->gcm, j->iv, 12, j->aad, j->aad_len, j->in, j->out,
                                          j->len, j->tags[0]);
    } else if (j->decrypt) {
        REPEAT failed |= taes_mode_decrypt_message(s->mode, j->iv, 16, j->in, j->out, j->len);
    } else {
        REPEAT failed |= taes_mode_encrypt_message(s->mode, j->iv, 16, j->in, j->out, j->len);
    }
    return !failed;
}

const struct library TAES_C = {version, start, run};
