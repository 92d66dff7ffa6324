// taes for Cortex-M and RV32: no heap and no operating system. Licensed under MIT OR Apache-2.0.
//
// Rules for every function:
// - A status is TAES_OK, or a code that taes_status_message() explains.
// - A pointer is valid for the length that goes with it, and may be NULL only if that is 0.
// - `output` is either `input` itself or apart from every input. No buffer lies in a context.
// - You own each context. An _init() fills its last argument, or leaves it wiped on failure; call
//   it again for a new message. A _wipe() ignores NULL.
// - CTR, CBC, T-AES and CMAC borrow their key: keep it in place and unchanged while they run.
// - There is no global state. Tasks and interrupts may share a context that they pass as `const`.
// - taes_key_init() takes 2.4 KiB of stack and taes_gcm_init() 3.2 KiB, the most of any call. Each
//   _init() wipes its secrets from the stack. Other calls can leave some there: spilled registers
//   and, with TAES_FIXED_TWEAK, round keys.

#ifndef TAES_FIRMWARE_H
#define TAES_FIRMWARE_H

#include <stddef.h>
#include <stdint.h>

// For taes_taes_init(): every block takes the same tweak.
#define TAES_FIXED_TWEAK 1
// For taes_taes_init(): the stolen piece goes before the last block, not after it.
#define TAES_STEALING_CS1 2

// What a call returns. The numbers are those of taes.h.
typedef enum {
  TAES_OK = 0,
  TAES_ERROR_NULL = 1,           // A pointer is NULL, or a context or its key is zeros or wiped.
  TAES_ERROR_OVERLAP = 2,        // The output overlaps an input.
  TAES_ERROR_FLAGS = 3,          // The flags are unknown.
  TAES_ERROR_KEY_LENGTH = 5,     // A key has the wrong length.
  TAES_ERROR_IV_LENGTH = 6,      // An IV, counter or tweak has the wrong length.
  TAES_ERROR_TAG_LENGTH = 7,     // A tag's length is not allowed, or is not the context's.
  TAES_ERROR_TOO_SHORT = 9,      // A T-AES call has 1 to 15 bytes.
  TAES_ERROR_TOO_LONG = 10,      // A length is impossible.
  TAES_ERROR_PARTIAL_BLOCK = 11, // CBC data is not whole blocks.
  TAES_ERROR_FINISHED = 12,      // A partial block has ended the T-AES message.
  TAES_ERROR_TAG = 16,           // The tag does not match.
  TAES_ERROR_DIRECTION = 17,     // One message was both encrypted and decrypted.
} taes_status;

#define TAES_CONTEXT(name, bytes) typedef struct name { uint64_t opaque[(bytes) / 8]; } name
TAES_CONTEXT(taes_key, 504);
TAES_CONTEXT(taes_ctr, 80);
TAES_CONTEXT(taes_cbc, 32);
TAES_CONTEXT(taes_taes, 48);
TAES_CONTEXT(taes_cmac, 88);
TAES_CONTEXT(taes_gcm, 632);
#undef TAES_CONTEXT

#ifdef __cplusplus
extern "C" {
#endif

// The cause of a status and its remedy. The messages take 3 KiB of flash.
const char *taes_status_message(int status);

// Expands a key of 16, 24 or 32 bytes.
taes_status taes_key_init(const uint8_t *bytes, size_t len, taes_key *key);
// Makes the key of the T-AES block cipher under one 16-byte tweak, in another context. That is for
// study: a tweak is neither a nonce nor an independent key.
taes_status taes_key_tweaked(const taes_key *key, const uint8_t *tweak, size_t tweak_len,
                             taes_key *tweaked);
void taes_key_wipe(taes_key *key);

// One block of 16 bytes.
taes_status taes_block_encrypt(const taes_key *key, const uint8_t *input, uint8_t *output);
taes_status taes_block_decrypt(const taes_key *key, const uint8_t *input, uint8_t *output);

// CTR, CBC and T-AES go on where their last call stopped, and do not detect tampering.

// Starts CTR, `offset` bytes into the message whose first 16-byte counter block is `counter`. No
// counter may be used twice with one key. Calls take any length.
taes_status taes_ctr_init(const taes_key *key, const uint8_t *counter, size_t counter_len,
                          uint64_t offset, taes_ctr *ctr);
taes_status taes_ctr_encrypt(taes_ctr *ctr, const uint8_t *input, uint8_t *output, size_t len);
taes_status taes_ctr_decrypt(taes_ctr *ctr, const uint8_t *input, uint8_t *output, size_t len);
void taes_ctr_wipe(taes_ctr *ctr);

// Starts CBC, with an unpredictable IV of 16 bytes. Calls take whole blocks.
taes_status taes_cbc_init(const taes_key *key, const uint8_t *iv, size_t iv_len, taes_cbc *cbc);
taes_status taes_cbc_encrypt(taes_cbc *cbc, const uint8_t *input, uint8_t *output, size_t len);
taes_status taes_cbc_decrypt(taes_cbc *cbc, const uint8_t *input, uint8_t *output, size_t len);
void taes_cbc_wipe(taes_cbc *cbc);

// Starts the T-AES mode under a 16-byte tweak, at block number `first_block`. `flags` is 0, or any
// of TAES_FIXED_TWEAK and TAES_STEALING_CS1. A call that ends in a partial block ends the message
// with ciphertext stealing, and needs 17 bytes or more.
taes_status taes_taes_init(const taes_key *key, const uint8_t *tweak, size_t tweak_len,
                           uint32_t flags, uint64_t first_block, taes_taes *taes);
taes_status taes_taes_encrypt(taes_taes *taes, const uint8_t *input, uint8_t *output, size_t len);
taes_status taes_taes_decrypt(taes_taes *taes, const uint8_t *input, uint8_t *output, size_t len);
void taes_taes_wipe(taes_taes *taes);

// Starts a CMAC. `tag_len` is the one length of tag that taes_cmac_verify() accepts: 16, unless
// your protocol fixes 4 to 15.
taes_status taes_cmac_init(const taes_key *key, size_t tag_len, taes_cmac *cmac);
taes_status taes_cmac_update(taes_cmac *cmac, const uint8_t *input, size_t len);
// Writes 16 bytes to `tag`, and starts a new message.
taes_status taes_cmac_finish(taes_cmac *cmac, uint8_t *tag);
// Compares a tag in constant time, and starts a new message.
taes_status taes_cmac_verify(taes_cmac *cmac, const uint8_t *tag, size_t tag_len);
void taes_cmac_wipe(taes_cmac *cmac);

// Prepares a copy of the key for any number of GCM messages. `tag_len` is the one length of tag
// that decryption accepts: 16, unless your protocol fixes 12 to 15, 8 or 4.
taes_status taes_gcm_init(const taes_key *key, size_t tag_len, taes_gcm *gcm);
// Encrypts a whole message. The IV is best 12 bytes long, and must never be used twice with one
// key. `tag` covers `aad` too, and always gets 16 bytes: a shorter tag is their start.
taes_status taes_gcm_encrypt(const taes_gcm *gcm, const uint8_t *iv, size_t iv_len,
                             const uint8_t *aad, size_t aad_len, const uint8_t *input,
                             uint8_t *output, size_t len, uint8_t *tag);
// Checks the tag, and only then decrypts: on failure `output` is untouched. The input is read
// twice, and must not change during the call.
taes_status taes_gcm_decrypt(const taes_gcm *gcm, const uint8_t *iv, size_t iv_len,
                             const uint8_t *aad, size_t aad_len, const uint8_t *input,
                             uint8_t *output, size_t len, const uint8_t *tag, size_t tag_len);
void taes_gcm_wipe(taes_gcm *gcm);

#ifdef __cplusplus
}
#endif

#endif
