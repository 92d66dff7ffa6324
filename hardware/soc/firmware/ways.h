/* The four ways to encrypt that the firmware compares. Each holds one key at a time. */
#include <stdint.h>

#include "taes_hw.h"

#define DEVICE ((taes_hw *)0x10000000)

typedef uint32_t __attribute__((may_alias)) word;

typedef struct {
    const char *name;
    void (*set_key)(const uint8_t *key, uint32_t size);
    void (*ecb)(const word *in, word *out, uint32_t blocks);
    void (*ctr)(const uint8_t *iv, const word *in, word *out, uint32_t length);
} way;

extern const way t_tables, transposed, round_unit, whole_core;

/* Computes the software's tables. Call it once, first. */
void make_tables(void);
