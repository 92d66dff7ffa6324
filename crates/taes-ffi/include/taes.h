// taes: AES, T-AES, the standard modes, and sealed files. Licensed under MIT OR Apache-2.0.
//
// Rules for every function:
// - A status is TAES_OK, or a code that taes_status_message() explains.
// - A pointer is valid for the length that goes with it, and may be NULL only if that is 0.
// - `output` is either `input` itself or apart from every input. Streams and sealed files need it apart.
// - A function that makes a handle stores it through its last argument, or NULL on failure.
//   Free each handle once; that wipes it. A key may be freed before what was made from it.
// - Threads may share a handle that they pass as `const`.
// - After a fork(), the child cannot encrypt with its parent's writer, encryptor, or mode or stream
//   that has an IV: it gets TAES_ERROR_FORKED. taes_mode_restart() makes a mode the child's own.
//   The IVs that you pass are not checked: two processes must not count them on from one value.
// - A callback must return: no longjmp() or exception. It must not use the handle that called it.

#ifndef TAES_H
#define TAES_H

// Generated from crates/taes-ffi/src by `make header`.

#include <stddef.h>
#include <stdint.h>

// The version of this header. taes_version() gives the library's.
#define TAES_VERSION "0.2.0"
#define TAES_VERSION_MAJOR 0
#define TAES_VERSION_MINOR 2
#define TAES_VERSION_PATCH 0

// The most bytes that a key's round keys take: AES-256 has 15 of 16 bytes.
#define TAES_ROUND_KEYS_MAX 240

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
  // A T-AES message or a sector has 1 to 15 bytes, or an HCTR2 message fewer than 16.
  TAES_ERROR_TOO_SHORT = 9,
  // A length is impossible, or past GCM's limit.
  TAES_ERROR_TOO_LONG = 10,
  // ECB or CBC data is not whole blocks.
  TAES_ERROR_PARTIAL_BLOCK = 11,
  // The message has already ended.
  TAES_ERROR_FINISHED = 12,
  // A sector size is not from 16 bytes to 16 MiB.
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
  // A GCM decryptor was given bytes whose tag it has not verified.
  TAES_ERROR_UNVERIFIED = 19,
  // The key, password or context does not open this sealed file. A damaged header can look alike.
  TAES_ERROR_WRONG_SECRET = 20,
  // The sealed file takes another kind of secret: a key, a password or an identity.
  TAES_ERROR_SECRET_KIND = 21,
  // The sealed file is damaged or cut short, or needs a context that was left out.
  TAES_ERROR_DAMAGED = 22,
  // The input is not one sealed file, or is only a part of a vault or of a header.
  TAES_ERROR_NOT_SEALED = 23,
  // The sealed file has a later format than this library reads.
  TAES_ERROR_NEWER_FORMAT = 24,
  // A callback failed, or returned a count that it cannot have moved.
  TAES_ERROR_CALLBACK = 25,
  // The reader has no seek callback, or its file is armored.
  TAES_ERROR_NOT_SEEKABLE = 26,
  // A password is empty, or is not UTF-8 text.
  TAES_ERROR_PASSWORD = 27,
  // A context starts with bytes that taes keeps for its own files.
  TAES_ERROR_CONTEXT = 28,
  // There is not enough memory for the password hash.
  TAES_ERROR_MEMORY = 29,
  // The system's random generator failed.
  TAES_ERROR_RANDOM = 30,
  // The sealed file's header is past a limit of the format, such as the cost of its password hash.
  TAES_ERROR_LIMIT = 31,
  // The handle holds an IV, and was made before a fork(). Only the parent may encrypt with it.
  TAES_ERROR_FORKED = 32,
} taes_status;

// A CMAC in progress.
typedef struct taes_cmac taes_cmac;

// A key prepared for GCM. One serves any number of messages.
typedef struct taes_gcm taes_gcm;

// One GCM message, being decrypted in pieces of any size. So that no plaintext comes out
// unchecked, it takes the ciphertext twice: _authenticate() all of it, _verify(), then _update().
// Keep the bytes where nobody can change them in between. A sealed file needs only one pass.
typedef struct taes_gcm_decryptor taes_gcm_decryptor;

// One GCM message, being encrypted in pieces of any size.
typedef struct taes_gcm_encryptor taes_gcm_encryptor;

// A key prepared for HCTR2, in which every bit of a message changes all of its ciphertext. One
// serves any number of messages. It does not detect changes.
typedef struct taes_hctr2 taes_hctr2;

// An expanded key, on one backend.
typedef struct taes_key taes_key;

// A mode of operation, and its place in one message. A message goes in one direction.
//
// CTR, OFB, CFB and CFB8 take any length. ECB and CBC take whole blocks. For T-AES and XTS, a
// call that ends in a partial block steals and ends the message, and needs 17 bytes or more.
// A taes_stream lifts these rules.
typedef struct taes_mode taes_mode;

// A sealed file being read. After damage or a failed callback, every later call fails too.
typedef struct taes_reader taes_reader;

// A key or a password for sealed files. Keep one for many files: it hashes a password once for
// all that it seals, and once per salt for those that it opens.
typedef struct taes_secret taes_secret;

// A mode that takes its message in pieces of any size.
typedef struct taes_stream taes_stream;

// A sealed file being written. Once its callback has failed, every later call fails too.
typedef struct taes_writer taes_writer;

// One of many messages.
typedef struct {
  // Its own IV, of 16 bytes.
  const uint8_t *iv;
  // The `len` bytes to read.
  const uint8_t *input;
  // Its own `input`, or as many bytes that are apart from all else that the call is given.
  uint8_t *output;
  // It may differ from message to message, and may be 0.
  size_t len;
} taes_message;

// One of many messages that are only read.
typedef struct {
  // The `len` bytes to read.
  const uint8_t *input;
  // It may differ from message to message, and may be 0.
  size_t len;
} taes_bytes;

// Like write(): takes 1 to `len` bytes. Returns how many, or -1 on failure.
typedef ptrdiff_t (*taes_write_fn)(void *user, const uint8_t *bytes, size_t len);

// Like read(): gets up to `len` bytes. Returns how many, 0 only at the end, or -1 on failure.
typedef ptrdiff_t (*taes_read_fn)(void *user, uint8_t *buffer, size_t len);

// Like lseek(), with SEEK_CUR or SEEK_END. Returns the new position, or -1 on failure.
typedef int64_t (*taes_seek_fn)(void *user, int64_t offset, int whence);

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The version of the library that is running, such as "0.2.0". TAES_VERSION is the header's.
const char *taes_version(void);

// Prepares a key for GCM. `tag_len` is the one length of tag that decryption accepts: 16, unless
// your protocol fixes 12 to 15, 8 or 4.
taes_status taes_gcm_new(const taes_key *key, size_t tag_len, taes_gcm **gcm);

// Replaces the key as taes_key_set() does, and keeps the length of tags. Encryptors and decryptors
// that were made before keep the old key.
taes_status taes_gcm_set_key(taes_gcm *gcm, const uint8_t *bytes, size_t len);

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

// Frees a GCM key. It is wiped once no encryptor or decryptor uses it. NULL is ignored.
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

// Starts a message. `iv` and `aad` are as for taes_gcm_encrypt().
taes_status taes_gcm_encryptor_new(const taes_gcm *gcm,
                                   const uint8_t *iv,
                                   size_t iv_len,
                                   const uint8_t *aad,
                                   size_t aad_len,
                                   taes_gcm_encryptor **encryptor);

// Encrypts the next `len` bytes.
taes_status taes_gcm_encryptor_update(taes_gcm_encryptor *encryptor,
                                      const uint8_t *input,
                                      uint8_t *output,
                                      size_t len);

// Ends the message, and writes 16 bytes to `tag`. The encryptor must still be freed.
taes_status taes_gcm_encryptor_finish(taes_gcm_encryptor *encryptor, uint8_t *tag);

// Wipes and frees an encryptor. NULL is ignored.
void taes_gcm_encryptor_free(taes_gcm_encryptor *encryptor);

// Starts a message.
taes_status taes_gcm_decryptor_new(const taes_gcm *gcm,
                                   const uint8_t *iv,
                                   size_t iv_len,
                                   const uint8_t *aad,
                                   size_t aad_len,
                                   taes_gcm_decryptor **decryptor);

// Takes the next `len` bytes of ciphertext in the first pass.
taes_status taes_gcm_decryptor_authenticate(taes_gcm_decryptor *decryptor,
                                            const uint8_t *input,
                                            size_t len);

// Ends the first pass, and checks the tag in constant time. There is one try.
taes_status taes_gcm_decryptor_verify(taes_gcm_decryptor *decryptor,
                                      const uint8_t *tag,
                                      size_t tag_len);

// Decrypts the next `len` bytes in the second pass, which starts again at the first byte.
taes_status taes_gcm_decryptor_update(taes_gcm_decryptor *decryptor,
                                      const uint8_t *input,
                                      uint8_t *output,
                                      size_t len);

// Wipes and frees a decryptor. NULL is ignored.
void taes_gcm_decryptor_free(taes_gcm_decryptor *decryptor);

// Prepares a key for HCTR2. Give that key to no other mode.
taes_status taes_hctr2_new(const taes_key *key, taes_hctr2 **hctr2);

// Encrypts a whole message of at least 16 bytes, under a tweak of any length.
taes_status taes_hctr2_encrypt(const taes_hctr2 *hctr2,
                               const uint8_t *tweak,
                               size_t tweak_len,
                               const uint8_t *input,
                               uint8_t *output,
                               size_t len);

// Decrypts a whole message.
taes_status taes_hctr2_decrypt(const taes_hctr2 *hctr2,
                               const uint8_t *tweak,
                               size_t tweak_len,
                               const uint8_t *input,
                               uint8_t *output,
                               size_t len);

// Encrypts consecutive sectors. Only the last may be shorter, down to 16 bytes. A sector's tweak
// is its number in 32 little-endian bytes. By Linux's source, that is dm-crypt's aes-hctr2-plain64
// for sectors of 512 bytes, or with iv_large_sectors.
taes_status taes_hctr2_encrypt_sectors(const taes_hctr2 *hctr2,
                                       size_t sector_size,
                                       uint64_t first_sector,
                                       const uint8_t *input,
                                       uint8_t *output,
                                       size_t len);

// Decrypts consecutive sectors.
taes_status taes_hctr2_decrypt_sectors(const taes_hctr2 *hctr2,
                                       size_t sector_size,
                                       uint64_t first_sector,
                                       const uint8_t *input,
                                       uint8_t *output,
                                       size_t len);

// Wipes and frees an HCTR2 key. NULL is ignored.
void taes_hctr2_free(taes_hctr2 *hctr2);

// Expands a key of 16, 24 or 32 bytes. `backend` is NULL for the automatic choice, or one of the
// names that `taes backends` lists.
taes_status taes_key_new(const uint8_t *bytes, size_t len, const char *backend, taes_key **key);

// Replaces the key with one of 16, 24 or 32 bytes, on the same backend. It allocates nothing.
// Whatever was made from the old key keeps the old key. On failure the handle is as it was.
taes_status taes_key_set(taes_key *key, const uint8_t *bytes, size_t len);

// Makes the key of the T-AES block cipher under one 16-byte tweak. Every mode takes it, but that
// is for study: a tweak is neither a nonce nor an independent key.
taes_status taes_key_tweaked(const taes_key *key,
                             const uint8_t *tweak,
                             size_t tweak_len,
                             taes_key **tweaked);

// Copies out the 11, 13 or 15 round keys in FIPS 197's order, for hardware that leaves key
// expansion to its host, and stores their length in `*written`. They are as secret as the key.
taes_status taes_key_round_keys(const taes_key *key,
                                uint8_t *output,
                                size_t capacity,
                                size_t *written);

// The name of the key's backend, valid until the key is freed. NULL if `key` is.
const char *taes_key_backend(const taes_key *key);

// Frees a key. Its schedule is wiped once no mode uses it. NULL is ignored.
void taes_key_free(taes_key *key);

// Encrypts one block of 16 bytes.
taes_status taes_block_encrypt(const taes_key *key, const uint8_t *input, uint8_t *output);

// Decrypts one block of 16 bytes.
taes_status taes_block_decrypt(const taes_key *key, const uint8_t *input, uint8_t *output);

// Encrypts `count` whole messages in CBC, side by side, which is several times faster than one
// after another. Each must be whole blocks. On failure no output is touched.
taes_status taes_many_encrypt_cbc(const taes_key *key, const taes_message *messages, size_t count);

// As taes_many_encrypt_cbc(), in CFB128, and for any lengths.
taes_status taes_many_encrypt_cfb(const taes_key *key, const taes_message *messages, size_t count);

// As taes_many_encrypt_cbc(), in OFB, and for any lengths. The same call decrypts.
taes_status taes_many_encrypt_ofb(const taes_key *key, const taes_message *messages, size_t count);

// Computes the CMACs of `count` messages side by side, and writes 16 bytes for each to `tags`,
// which is apart from every input. To check a tag that you were sent, compare in constant time.
taes_status taes_many_cmac(const taes_key *key,
                           const taes_bytes *messages,
                           size_t count,
                           uint8_t *tags);

// Starts the T-AES mode under a 16-byte tweak, at block number `first_block`. `flags` is 0, or
// any of TAES_FIXED_TWEAK and TAES_STEALING_CS1. With a 128-bit key it is broken: the ciphertext
// of repeated data gives the key away. For disks, use taes_hctr2_new().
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

// Encrypts a whole message, as taes_mode_restart() and taes_mode_encrypt() would, but faster. Only
// the mode's keys and flags are used, and it does not change, so threads may share it.
taes_status taes_mode_encrypt_message(const taes_mode *mode,
                                      const uint8_t *iv,
                                      size_t iv_len,
                                      const uint8_t *input,
                                      uint8_t *output,
                                      size_t len);

// Decrypts a whole message. It is the reverse of taes_mode_encrypt_message().
taes_status taes_mode_decrypt_message(const taes_mode *mode,
                                      const uint8_t *iv,
                                      size_t iv_len,
                                      const uint8_t *input,
                                      uint8_t *output,
                                      size_t len);

// Wipes and frees a mode. NULL is ignored.
void taes_mode_free(taes_mode *mode);

// Makes a secret of 32 uniformly random bytes.
taes_status taes_secret_key(const uint8_t *bytes, size_t len, taes_secret **secret);

// Makes a secret of a password: `len` bytes of UTF-8, with no NUL among them. It is hashed when
// first used, by Argon2id with 64 MiB, or with what the file to be opened asks for, up to 2 GiB.
taes_status taes_secret_password(const char *password, size_t len, taes_secret **secret);

// Wipes and frees a secret. NULL is ignored.
void taes_secret_free(taes_secret *secret);

// A capacity that is enough for taes_seal() on `len` bytes, under any secret.
size_t taes_seal_capacity(size_t len);

// Seals `len` bytes as one file, and stores its length in `*written`. `context` is empty, or binds
// the file to something it does not hold, such as its record's name: opening needs the same bytes.
taes_status taes_seal(const taes_secret *secret,
                      const uint8_t *context,
                      size_t context_len,
                      const uint8_t *input,
                      size_t len,
                      uint8_t *output,
                      size_t capacity,
                      size_t *written);

// Opens a whole sealed file, binary or armored, and stores the plaintext's length in `*written`.
// A `capacity` of `len` is always enough. Only authenticated bytes ever reach `output`, and on
// failure those are zeroed.
taes_status taes_unseal(const taes_secret *secret,
                        const uint8_t *context,
                        size_t context_len,
                        const uint8_t *input,
                        size_t len,
                        uint8_t *output,
                        size_t capacity,
                        size_t *written);

// Starts a file, and writes its header. `user` is passed to `write`, and `context` is as for
// taes_seal().
taes_status taes_writer_new(const taes_secret *secret,
                            const uint8_t *context,
                            size_t context_len,
                            taes_write_fn write,
                            void *user,
                            taes_writer **writer);

// Seals the next `len` bytes. Up to 16 KiB wait for the next call.
taes_status taes_writer_write(taes_writer *writer, const uint8_t *input, size_t len);

// Ends the file. Without this call it reads as cut short, so an aborted job never passes for a
// shorter one. The writer must still be freed.
taes_status taes_writer_finish(taes_writer *writer);

// Wipes and frees a writer, and writes nothing. NULL is ignored.
void taes_writer_free(taes_writer *writer);

// Reads the header, and checks the secret and the context against it. The file, binary or
// armored, runs from where its source stands to the end. `seek` may be NULL. `user` is passed to
// both callbacks.
taes_status taes_reader_new(const taes_secret *secret,
                            const uint8_t *context,
                            size_t context_len,
                            taes_read_fn read,
                            taes_seek_fn seek,
                            void *user,
                            taes_reader **reader);

// Reads `capacity` bytes, or fewer at the end, and stores their number in `*written`. Each byte
// written is authentic, even on failure. Only TAES_OK with a short count proves the file whole.
taes_status taes_reader_read(taes_reader *reader,
                             uint8_t *output,
                             size_t capacity,
                             size_t *written);

// Moves to this byte of the plaintext; past its end there is nothing to read. A reader that seeks
// authenticates the last chunk and those that it reads, and vouches for no others.
taes_status taes_reader_seek(taes_reader *reader, uint64_t position);

// Stores the size of the plaintext, which it proves by seeking to the last chunk and back.
taes_status taes_reader_size(taes_reader *reader, uint64_t *size);

// Wipes and frees a reader. NULL is ignored.
void taes_reader_free(taes_reader *reader);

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
