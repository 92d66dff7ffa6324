// taes: AES, T-AES and the standard modes. Licensed under MIT OR Apache-2.0.
//
// Rules for every function:
// - A status is TAES_OK, or a code that taes_status_message() explains.
// - A pointer is valid for the length that goes with it, and may be NULL only if that is 0.
// - `output` is either `input` itself or apart from every input. Streams need it apart.
// - A function that makes a handle stores it through its last argument, or NULL on failure.
//   Free each handle once; that wipes it. A key may be freed before what was made from it.
// - Threads may share a handle that they pass as `const`.
// - A mode or stream that encrypts must not cross a fork(): both processes would go on under one
//   IV, which can expose both messages. Nor may both count GCM IVs on from one value.

#ifndef TAES_H
#define TAES_H

// Generated from crates/taes-ffi/src by `make header`.

#include <stddef.h>
#include <stdint.h>

// For taes_mode_taes(): every block takes the same tweak.
#define TAES_FIXED_TWEAK 1

// For taes_mode_taes(): the stolen piece goes before the last block, not after it.
#define TAES_STEALING_CS1 2

// For taes_stream_new(): encrypt.
#define TAES_ENCRYPT 4

// For taes_stream_new(): decrypt.
#define TAES_DECRYPT 8

// For taes_stream_new(): add PKCS#7 padding, or check and remove it. Only ECB and CBC pad;
// the other modes ignore it.
#define TAES_PKCS7 16

// A stream's output needs at most this much more room than its input.
#define TAES_STREAM_SLACK 32

// What a call returns. The numbers never change, but new ones may be added.
typedef enum {
  // Success.
  TAES_OK = 0,
  // A pointer is NULL.
  TAES_ERROR_NULL = 1,
  // The output overlaps an input.
  TAES_ERROR_OVERLAP = 2,
  // The flags are unknown, or contradict each other.
  TAES_ERROR_FLAGS = 3,
  // The backend is unknown, or does not run on this CPU.
  TAES_ERROR_BACKEND = 4,
  // A key has the wrong length.
  TAES_ERROR_KEY_LENGTH = 5,
  // An IV, counter or tweak has the wrong length.
  TAES_ERROR_IV_LENGTH = 6,
  // A tag's length is not allowed, or is not the one that the handle was made for.
  TAES_ERROR_TAG_LENGTH = 7,
  // The output buffer is too small.
  TAES_ERROR_OUTPUT_LENGTH = 8,
  // A T-AES message or XTS sector has 1 to 15 bytes.
  TAES_ERROR_TOO_SHORT = 9,
  // A length is impossible, or past GCM's limit.
  TAES_ERROR_TOO_LONG = 10,
  // ECB or CBC data is not whole blocks.
  TAES_ERROR_PARTIAL_BLOCK = 11,
  // The message has already ended.
  TAES_ERROR_FINISHED = 12,
  // An XTS sector size is outside IEEE 1619's limits.
  TAES_ERROR_SECTOR_SIZE = 13,
  // The two XTS keys are equal, or of unsuitable sizes.
  TAES_ERROR_XTS_KEYS = 14,
  // The padding is wrong.
  TAES_ERROR_PADDING = 15,
  // The tag does not match.
  TAES_ERROR_TAG = 16,
  // A mode was used to both encrypt and decrypt.
  TAES_ERROR_DIRECTION = 17,
  // A bug in the library.
  TAES_ERROR_INTERNAL = 18,
} taes_status;

// A CMAC in progress.
typedef struct taes_cmac taes_cmac;

// A key prepared for GCM. One serves any number of messages.
typedef struct taes_gcm taes_gcm;

// An expanded key, on one backend.
typedef struct taes_key taes_key;

// A mode of operation, and its place in one message. A message goes in one direction.
//
// CTR, OFB, CFB and CFB8 take any length. ECB and CBC take whole blocks. For T-AES and XTS, a
// call that ends in a partial block steals and ends the message, and needs 17 bytes or more.
// A taes_stream lifts these rules.
typedef struct taes_mode taes_mode;

// A mode that takes its message in pieces of any size.
typedef struct taes_stream taes_stream;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Prepares a key for GCM. `tag_len` is the one length of tag that decryption accepts: 16, unless
// your protocol fixes 12 to 15, 8 or 4.
taes_status taes_gcm_new(const taes_key *key, size_t tag_len, taes_gcm **gcm);

// Encrypts a message of `len` bytes. The IV is best 12 bytes long, and must never be used twice
// with one key. `tag` covers `aad` too, and always gets 16 bytes: a shorter tag is their start.
taes_status taes_gcm_encrypt(const taes_gcm *gcm,
                             const uint8_t *iv,
                             size_t iv_len,
                             const uint8_t *aad,
                             size_t aad_len,
                             const uint8_t *input,
                             uint8_t *output,
                             size_t len,
                             uint8_t *tag);

// Checks the tag, and only then decrypts `len` bytes: on failure `output` is untouched. The input
// is read twice, and must not change during the call.
taes_status taes_gcm_decrypt(const taes_gcm *gcm,
                             const uint8_t *iv,
                             size_t iv_len,
                             const uint8_t *aad,
                             size_t aad_len,
                             const uint8_t *input,
                             uint8_t *output,
                             size_t len,
                             const uint8_t *tag,
                             size_t tag_len);

// Decrypts `len` bytes and checks the tag in one pass, which is faster than taes_gcm_decrypt().
// On failure `output` is zeroed, even if it is `input`; only TAES_ERROR_NULL, _OVERLAP and
// _TOO_LONG leave it untouched. It holds unchecked plaintext during the call, so nothing else may
// read it then.
taes_status taes_gcm_open(const taes_gcm *gcm,
                          const uint8_t *iv,
                          size_t iv_len,
                          const uint8_t *aad,
                          size_t aad_len,
                          const uint8_t *input,
                          uint8_t *output,
                          size_t len,
                          const uint8_t *tag,
                          size_t tag_len);

// Wipes and frees a GCM key. NULL is ignored.
void taes_gcm_free(taes_gcm *gcm);

// Starts a CMAC. `tag_len` is the one length of tag that taes_cmac_verify() accepts: 16, unless
// your protocol fixes 4 to 15.
taes_status taes_cmac_new(const taes_key *key, size_t tag_len, taes_cmac **cmac);

// Takes a piece of the message.
taes_status taes_cmac_update(taes_cmac *cmac, const uint8_t *input, size_t len);

// Writes 16 bytes to `tag`, and starts a new message.
taes_status taes_cmac_finish(taes_cmac *cmac, uint8_t *tag);

// Compares a tag in constant time, and starts a new message.
taes_status taes_cmac_verify(taes_cmac *cmac, const uint8_t *tag, size_t tag_len);

// Wipes and frees a CMAC. NULL is ignored.
void taes_cmac_free(taes_cmac *cmac);

// Expands a key of 16, 24 or 32 bytes. `backend` is NULL for the automatic choice, or one of the
// names that `taes backends` lists.
taes_status taes_key_new(const uint8_t *bytes, size_t len, const char *backend, taes_key **key);

// Makes the key of the T-AES block cipher under one 16-byte tweak. Every mode takes it, but that
// is for study: a tweak is neither a nonce nor an independent key.
taes_status taes_key_tweaked(const taes_key *key,
                             const uint8_t *tweak,
                             size_t tweak_len,
                             taes_key **tweaked);

// The name of the key's backend, valid until the key is freed. NULL if `key` is.
const char *taes_key_backend(const taes_key *key);

// Frees a key. Its schedule is wiped once no mode uses it. NULL is ignored.
void taes_key_free(taes_key *key);

// Encrypts one block of 16 bytes.
taes_status taes_block_encrypt(const taes_key *key, const uint8_t *input, uint8_t *output);

// Decrypts one block of 16 bytes.
taes_status taes_block_decrypt(const taes_key *key, const uint8_t *input, uint8_t *output);

// Starts the T-AES mode under a 16-byte tweak, at block number `first_block`. `flags` is 0, or
// any of TAES_FIXED_TWEAK and TAES_STEALING_CS1.
taes_status taes_mode_taes(const taes_key *key,
                           const uint8_t *tweak,
                           size_t tweak_len,
                           uint32_t flags,
                           uint64_t first_block,
                           taes_mode **mode);

// Starts ECB, in which equal blocks show.
taes_status taes_mode_ecb(const taes_key *key, taes_mode **mode);

// Starts CBC, with an unpredictable IV of 16 bytes.
taes_status taes_mode_cbc(const taes_key *key, const uint8_t *iv, size_t iv_len, taes_mode **mode);

// Starts CFB128, with an unpredictable IV of 16 bytes.
taes_status taes_mode_cfb(const taes_key *key, const uint8_t *iv, size_t iv_len, taes_mode **mode);

// Starts CFB8, with an unpredictable IV of 16 bytes.
taes_status taes_mode_cfb8(const taes_key *key, const uint8_t *iv, size_t iv_len, taes_mode **mode);

// Starts OFB, with an IV of 16 bytes that is never used twice.
taes_status taes_mode_ofb(const taes_key *key, const uint8_t *iv, size_t iv_len, taes_mode **mode);

// Starts CTR, `offset` bytes into the message whose first 16-byte counter block is `counter`.
taes_status taes_mode_ctr(const taes_key *key,
                          const uint8_t *counter,
                          size_t counter_len,
                          uint64_t offset,
                          taes_mode **mode);

// Starts XTS at sector number `first_sector`, with two different keys of 16 or 32 bytes each.
// Give each call whole sectors, or use a stream; only the last sector may be shorter. The numbers
// are those of dm-crypt's plain64 for sectors of 512 bytes, or with iv_large_sectors.
taes_status taes_mode_xts(const taes_key *data_key,
                          const taes_key *tweak_key,
                          size_t sector_size,
                          uint64_t first_sector,
                          taes_mode **mode);

// Starts a new message, in either direction, with the same keys and flags. It allocates nothing.
// `iv` has 16 bytes, under the same rules as for a new mode: the IV, the first counter or the
// tweak; for XTS, the first sector's number, little-endian. For ECB, `iv_len` is 0.
// CTR's offset and T-AES's block number go back to 0. On failure the mode is as it was.
taes_status taes_mode_restart(taes_mode *mode, const uint8_t *iv, size_t iv_len);

// Encrypts `len` bytes, going on where the last call stopped.
taes_status taes_mode_encrypt(taes_mode *mode, const uint8_t *input, uint8_t *output, size_t len);

// Decrypts `len` bytes, going on where the last call stopped.
taes_status taes_mode_decrypt(taes_mode *mode, const uint8_t *input, uint8_t *output, size_t len);

// Wipes and frees a mode. NULL is ignored.
void taes_mode_free(taes_mode *mode);

// The cause of a status and its remedy, as a string that is never freed.
const char *taes_status_message(int status);

// Turns `*mode` into a stream. `flags` is TAES_ENCRYPT or TAES_DECRYPT, and may add TAES_PKCS7.
// On success the stream owns the mode, and `*mode` becomes NULL.
taes_status taes_stream_new(taes_mode **mode, uint32_t flags, taes_stream **stream);

// Takes a piece of the message, and stores in `*written` how many bytes came out. A `capacity`
// of `len` + TAES_STREAM_SLACK is always enough.
taes_status taes_stream_update(taes_stream *stream,
                               const uint8_t *input,
                               size_t len,
                               uint8_t *output,
                               size_t capacity,
                               size_t *written);

// Ends the message, and stores in `*written` how many bytes came out. `capacity` must be at
// least TAES_STREAM_SLACK. The stream must still be freed.
taes_status taes_stream_finish(taes_stream *stream,
                               uint8_t *output,
                               size_t capacity,
                               size_t *written);

// Wipes and frees a stream. NULL is ignored.
void taes_stream_free(taes_stream *stream);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* TAES_H */
