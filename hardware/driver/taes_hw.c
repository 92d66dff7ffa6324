#include "taes_hw.h"

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "the driver copies whole words, so it needs a little-endian CPU"
#endif

typedef uint32_t __attribute__((may_alias)) word;

/* The word at `bytes`, of which only `count` may exist. */
static uint32_t load(const uint8_t *bytes, uint32_t count) {
    uint32_t value = 0;
    for (uint32_t i = 0; i < 4 && i < count; i++) value |= (uint32_t)bytes[i] << 8 * i;
    return value;
}

/* Sends the next block of a message that has `left` bytes to go. Returns how many it took. */
static uint32_t put_block(taes_hw *device, const uint8_t *in, uint32_t left) {
    if (left >= 16 && (uintptr_t)in % 4 == 0) {
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++) device->data_in = ((const word *)in)[i];
        return 16;
    }
    for (uint32_t i = 0; i < 16; i += 4) device->data_in = i < left ? load(in + i, left - i) : 0;
    return left < 16 ? left : 16;
}

static uint32_t get_block(taes_hw *device, uint8_t *out, uint32_t left) {
    if (left >= 16 && (uintptr_t)out % 4 == 0) {
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++) ((word *)out)[i] = device->data_out;
        return 16;
    }
    for (uint32_t i = 0, value = 0; i < 16; i++, value >>= 8) {
        if (i % 4 == 0) value = device->data_out;
        if (i < left) out[i] = (uint8_t)value;
    }
    return left < 16 ? left : 16;
}

/* Waits for the device to finish or to fail, and returns its status. */
static uint32_t settle(taes_hw *device) {
    uint32_t status;
    do status = device->status;
    while (!(status & (TAES_HW_IDLE | TAES_HW_ERROR)));
    return status;
}

void taes_hw_erase(taes_hw *device) {
    device->erase = 1;
    settle(device);
}

taes_hw_result taes_hw_set_key(taes_hw *device, const uint8_t *key, size_t length) {
    taes_hw_erase(device);
    if (length == 16 || length == 24 || length == 32) {
        if (!(device->features & TAES_HW_HAS_KEY_EXPANSION)) return TAES_HW_UNSUPPORTED;
    } else if (length != 176 && length != 208 && length != 240) {
        return TAES_HW_BAD_LENGTH;
    }
    for (size_t i = 0; i < length - 4; i += 4) device->key = load(key + i, 4);
    device->key_last = load(key + length - 4, 4);
    if (settle(device) == (TAES_HW_IDLE | TAES_HW_KEY_LOADED)) return TAES_HW_OK;
    taes_hw_erase(device);
    return TAES_HW_FAULT;
}

static taes_hw_result check(taes_hw *device, taes_hw_mode mode, const uint8_t *iv,
                            uint32_t length) {
    int ecb = mode == TAES_HW_ECB_ENCRYPT || mode == TAES_HW_ECB_DECRYPT;
    int taes = mode == TAES_HW_TAES_ENCRYPT || mode == TAES_HW_TAES_DECRYPT;
    int inverse = mode == TAES_HW_ECB_DECRYPT || mode == TAES_HW_TAES_DECRYPT;
    if (!ecb && !taes && mode != TAES_HW_CTR) return TAES_HW_UNSUPPORTED;
    if (inverse && !(device->features & TAES_HW_HAS_INVERSE)) return TAES_HW_UNSUPPORTED;
    if ((ecb && length % 16) || (taes && length > 0 && length < 16)) return TAES_HW_BAD_LENGTH;
    if (!ecb && !iv) return TAES_HW_NO_IV;
    uint32_t status = device->status;
    if (!(status & TAES_HW_IDLE)) return TAES_HW_BUSY;
    return status & TAES_HW_KEY_LOADED ? TAES_HW_OK : TAES_HW_NO_KEY;
}

taes_hw_result taes_hw_run(taes_hw *device, taes_hw_mode mode, const uint8_t *iv,
                           const uint8_t *in, uint8_t *out, uint32_t length) {
    taes_hw_result result = check(device, mode, iv, length);
    if (result != TAES_HW_OK) return result;
    if (mode != TAES_HW_ECB_ENCRYPT && mode != TAES_HW_ECB_DECRYPT)
        for (int i = 0; i < 4; i++) device->iv[i] = load(iv + 4 * i, 4);
    device->length = length;
    device->command = mode;

    /* T-AES gives a block only when it has seen the next, so input runs ahead of output. */
    uint32_t sent = 0, received = 0;
    while (received < length) {
        uint32_t status = device->status;
        if (status & (TAES_HW_IDLE | TAES_HW_REFUSED | TAES_HW_ERROR)) return TAES_HW_FAULT;
        if (status & TAES_HW_WANTS_INPUT) sent += put_block(device, in + sent, length - sent);
        if (status & TAES_HW_HAS_OUTPUT)
            received += get_block(device, out + received, length - received);
    }
    return settle(device) & (TAES_HW_REFUSED | TAES_HW_ERROR) ? TAES_HW_FAULT : TAES_HW_OK;
}
