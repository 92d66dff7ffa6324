/* A driver for taes_axil, for a little-endian CPU. It needs no C library, heap or interrupt.
 * One caller at a time may use a device. rtl/taes_axil.sv describes the registers. */
#ifndef TAES_HW_H
#define TAES_HW_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The registers. Point one of these at the device, in memory that is uncached and keeps order. */
typedef volatile struct {
    uint32_t features, status, irq_enable, erase;
    uint32_t key, key_last, length, command;
    uint32_t iv[4];
    uint32_t data_in, data_out;
} taes_hw;

/* Bits of `features`. */
enum { TAES_HW_LANES = 0x0f, TAES_HW_HAS_INVERSE = 0x10, TAES_HW_HAS_KEY_EXPANSION = 0x20 };

/* Bits of `status` and `irq_enable`. */
enum {
    TAES_HW_IDLE = 0x01,
    TAES_HW_KEY_LOADED = 0x02,
    TAES_HW_WANTS_INPUT = 0x04,
    TAES_HW_HAS_OUTPUT = 0x08,
    TAES_HW_REFUSED = 0x10,
    TAES_HW_ERROR = 0x20
};

/* Values of `command`. CTR is its own inverse. */
typedef enum {
    TAES_HW_ECB_ENCRYPT = 0,
    TAES_HW_CTR = 1,
    TAES_HW_TAES_ENCRYPT = 2,
    TAES_HW_ECB_DECRYPT = 4,
    TAES_HW_TAES_DECRYPT = 6
} taes_hw_mode;

typedef enum {
    TAES_HW_OK = 0,
    TAES_HW_BAD_LENGTH,  /* of the key, or of the message for this mode */
    TAES_HW_UNSUPPORTED, /* no such mode, or the device was built without what it needs */
    TAES_HW_NO_IV,       /* CTR and T-AES need one */
    TAES_HW_NO_KEY,      /* call taes_hw_set_key */
    TAES_HW_BUSY,        /* a message is under way: finish it, or call taes_hw_erase */
    TAES_HW_FAULT        /* the device refused an access or the message: discard the output */
} taes_hw_result;

/* Drops any message, and overwrites the key and all data in the device. */
void taes_hw_erase(taes_hw *device);

/* Erases the device and loads a key of 16, 24 or 32 bytes, or a schedule of 176, 208 or 240.
 * A device without key expansion takes only a schedule. After an error it holds no key. */
taes_hw_result taes_hw_set_key(taes_hw *device, const uint8_t *key, size_t length);

/* Runs one whole message. `iv` is the first counter block or tweak, 16 bytes; ECB ignores it.
 * `out` may equal `in`, but must not overlap it otherwise. Word-aligned buffers are faster.
 * Every error but TAES_HW_FAULT leaves `out` untouched. */
taes_hw_result taes_hw_run(taes_hw *device, taes_hw_mode mode, const uint8_t *iv,
                           const uint8_t *in, uint8_t *out, uint32_t length);

#ifdef __cplusplus
}
#endif

#endif
