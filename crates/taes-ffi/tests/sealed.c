// Sealed files. It runs in taes-file's tests, beside the files that other programs wrote.

#include "check.h"

enum { CHUNK = 16384, STORED = 16484, SIZE = 3 * CHUNK + 100, FILLER = 0xfe };

// Byte i is i mod 251, as in the stored files. So it is never the filler.
static uint8_t plain[SIZE], out[SIZE + 1];

// A file in memory, whose callbacks move at most `step` bytes, and fail at call number `fail_at`.
typedef struct {
    uint8_t bytes[SIZE + 1024];
    size_t len, at, step;
    int calls, fail_at;
    ptrdiff_t failure;
} file;

static file sealed;

static void rewind_file(size_t step, int fail_at) {
    sealed.at = 0, sealed.step = step, sealed.calls = 0, sealed.fail_at = fail_at;
    sealed.failure = -1;
    memset(out, FILLER, sizeof out);
}

static ptrdiff_t read_file(void *user, uint8_t *buffer, size_t len) {
    file *from = user;
    if (++from->calls == from->fail_at) return from->failure;
    len = MIN(MIN(len, from->step), from->len - from->at);
    memcpy(buffer, from->bytes + from->at, len);
    from->at += len;
    return (ptrdiff_t)len;
}

static ptrdiff_t write_file(void *user, const uint8_t *bytes, size_t len) {
    file *to = user;
    if (++to->calls == to->fail_at) return to->failure;
    len = MIN(len, to->step);
    memcpy(to->bytes + to->at, bytes, len);
    to->len = to->at += len;
    return (ptrdiff_t)len;
}

static int64_t seek_file(void *user, int64_t offset, int whence) {
    file *in = user;
    if (++in->calls == in->fail_at) return -1;
    CHECK(whence == SEEK_CUR || whence == SEEK_END);
    in->at = (whence == SEEK_CUR ? in->at : in->len) + (size_t)offset;
    CHECK(in->at <= in->len);
    return (int64_t)in->at;
}

static void load(const char *name) {
    FILE *stored = fopen(name, "rb");
    CHECK(stored != NULL);
    sealed.len = fread(sealed.bytes, 1, sizeof sealed.bytes, stored);
    fclose(stored);
}

static int all(const uint8_t *bytes, size_t len, uint8_t value) {
    return len == 0 || (bytes[0] == value && memcmp(bytes, bytes + 1, len - 1) == 0);
}

// Whether `out` is `len` bytes of the plaintext from `start`, and is untouched after them.
static int released(size_t start, size_t len) {
    return memcmp(out, plain + start, len) == 0 && all(out + len, sizeof out - len, FILLER);
}

static const uint8_t *context;
static size_t context_len;

// Opens the file both ways. Each must give `expected`, with `good` authentic bytes before a failure.
static void opens(const taes_secret *secret, taes_status expected, size_t good) {
    size_t len = 0;
    taes_reader *reader;
    rewind_file(1000, 0);
    taes_status status =
        taes_reader_new(secret, context, context_len, read_file, NULL, &sealed, &reader);
    if (status == TAES_OK) status = taes_reader_read(reader, out, sizeof out, &len);
    CHECK(status == expected && len == good && released(0, good));
    if (reader) CHECK(taes_reader_read(reader, out, 1, &len) == expected && len == 0);
    taes_reader_free(reader);

    memset(out, FILLER, sizeof out);
    status = taes_unseal(secret, context, context_len, sealed.bytes, sealed.len, out, good, &len);
    CHECK(status == expected);
    if (status == TAES_OK) CHECK(len == good && released(0, good));
    else CHECK(len == 0 && all(out, good, 0) && all(out + good, sizeof out - good, FILLER));
}

static taes_status seal(const taes_secret *secret, size_t len) {
    return taes_seal(secret, context, context_len, plain, len, sealed.bytes,
                     taes_seal_capacity(len), &sealed.len);
}

static void stored_files(const taes_secret *key, const taes_secret *password) {
    load("sealed-v1/key.taes");
    opens(key, TAES_OK, STORED);
    opens(password, TAES_ERROR_SECRET_KIND, 0);
    load("sealed-v2/post-quantum.taes");
    opens(key, TAES_ERROR_SECRET_KIND, 0);
    load("sealed-v2/everyone.taes");
    opens(key, TAES_OK, STORED);
    opens(password, TAES_OK, STORED);
    load("sealed-v2/everyone.txt");
    opens(password, TAES_OK, STORED);

    taes_reader *reader;
    rewind_file(SIZE, 0);
    OK(taes_reader_new(key, NULL, 0, read_file, seek_file, &sealed, &reader));
    REFUSED(NOT_SEEKABLE, taes_reader_seek(reader, 1));
    taes_reader_free(reader);
    load("sealed-v2/README.md");
    opens(key, TAES_ERROR_NOT_SEALED, 0);
}

static void change(const char *name, size_t at, const char *bytes) {
    load(name);
    memcpy(sealed.bytes + at, bytes, strlen(bytes));
}

// The rows of python/tests/test_verdicts.py, which checks the command and Python. Those for a cut,
// a newer version and another key are in faults().
static void verdicts(const taes_secret *key) {
    change("sealed-v1/key.taes", 4, "\n");
    opens(key, TAES_ERROR_DAMAGED, 0);
    // A changed commitment looks just like a context that was left out.
    load("sealed-v2/everyone.taes");
    sealed.bytes[sealed.len - (STORED + 2 * 16) - 1] ^= 1;
    opens(key, TAES_ERROR_DAMAGED, 0);
    change("sealed-v1/password.taes", 8, "\xff");
    opens(key, TAES_ERROR_LIMIT, 0);
    change("sealed-v2/everyone.taes", 7, "\x11");
    opens(key, TAES_ERROR_LIMIT, 0);
    // The first slot alone.
    memmove(sealed.bytes, sealed.bytes + 12, sealed.len = 112);
    opens(key, TAES_ERROR_NOT_SEALED, 0);
    change("sealed-v1/key.taes", 8, "TAESVAULT");
    opens(key, TAES_ERROR_NOT_SEALED, 0);
}

static void lengths(const taes_secret *key) {
    const size_t lens[] = {0, 1, CHUNK - 1, CHUNK, CHUNK + 1, SIZE};
    for (size_t i = 0; i < sizeof lens / sizeof *lens; i++) {
        OK(seal(key, lens[i]));
        CHECK(sealed.len == 64 + lens[i] + 16 * (lens[i] / CHUNK + 1));
        opens(key, TAES_OK, lens[i]);
    }
    size_t len;
    REFUSED(OUTPUT_LENGTH, taes_unseal(key, NULL, 0, sealed.bytes, sealed.len, out, SIZE - 1, &len));
    CHECK(len == 0 && all(out, SIZE - 1, 0));
    REFUSED(OUTPUT_LENGTH, taes_seal(key, NULL, 0, plain, 100, out, 64 + 100 + 15, &len));
    REFUSED(OVERLAP, taes_seal(key, NULL, 0, out, 100, out, sizeof out, &len));
    CHECK(taes_seal_capacity((size_t)-1) == (size_t)-1);
    // A password's header is the longest. This file holds 100 bytes.
    load("sealed-v1/password.taes");
    CHECK(sealed.len <= taes_seal_capacity(100));
}

static void faults(const taes_secret *key, const taes_secret *other) {
    OK(seal(key, SIZE));
    opens(other, TAES_ERROR_WRONG_SECRET, 0);
    for (size_t chunk = 0; chunk < 4; chunk++) {
        uint8_t *byte = sealed.bytes + 64 + chunk * (CHUNK + 16) + 7;
        *byte ^= 1;
        opens(key, TAES_ERROR_DAMAGED, chunk * CHUNK);
        *byte ^= 1;
    }
    sealed.len--;
    opens(key, TAES_ERROR_DAMAGED, 3 * CHUNK);
    sealed.len = 64 + CHUNK + 16;
    opens(key, TAES_ERROR_DAMAGED, CHUNK);
    sealed.bytes[6] = 99;
    opens(key, TAES_ERROR_NEWER_FORMAT, 0);
    sealed.len = 0;
    opens(key, TAES_ERROR_NOT_SEALED, 0);
}

// The sealed file starts 5 bytes into its source.
static taes_status read_around(const taes_secret *key, int fail_at) {
    taes_reader *reader;
    uint64_t size;
    rewind_file(10000, fail_at);
    sealed.at = 5;
    taes_status status = taes_reader_new(key, NULL, 0, read_file, seek_file, &sealed, &reader);
    if (status == TAES_OK) status = taes_reader_size(reader, &size);
    if (status == TAES_OK) CHECK(size == SIZE);
    const size_t starts[] = {0, 2 * CHUNK - 50, SIZE - 10, 1, SIZE};
    for (size_t i = 0; i < 5 && status == TAES_OK; i++) {
        size_t len = 0;
        memset(out, FILLER, sizeof out);
        if (i > 0) status = taes_reader_seek(reader, starts[i]);
        if (status == TAES_OK) status = taes_reader_read(reader, out, 100, &len);
        CHECK(released(starts[i], len) && (status || len == MIN(100, SIZE - starts[i])));
    }
    if (reader) CHECK(taes_reader_seek(reader, UINT64_MAX) == status);
    taes_reader_free(reader);
    return status;
}

static taes_status write_in_pieces(const taes_secret *key, size_t start, int fail_at, ptrdiff_t failure) {
    taes_writer *writer;
    rewind_file(10000, fail_at);
    sealed.at = start, sealed.failure = failure;
    taes_status status = taes_writer_new(key, context, context_len, write_file, &sealed, &writer);
    if (status != TAES_OK) return status;
    for (size_t at = 0; at < SIZE && status == TAES_OK; at += 7001)
        status = taes_writer_write(writer, plain + at, MIN(7001, SIZE - at));
    taes_status last = taes_writer_finish(writer);
    CHECK(status == TAES_OK || last == status);
    REFUSED(FINISHED, taes_writer_write(writer, plain, 1));
    taes_writer_free(writer);
    return last;
}

// Each call of a callback fails in turn.
static void callbacks(const taes_secret *key) {
    OK(write_in_pieces(key, 0, 0, 0));
    int calls = sealed.calls;
    opens(key, TAES_OK, SIZE);
    for (int call = 1; call <= calls; call++) {
        REFUSED(CALLBACK, write_in_pieces(key, 0, call, -1));
        REFUSED(CALLBACK, write_in_pieces(key, 0, call, 0));
        REFUSED(CALLBACK, write_in_pieces(key, 0, call, 1 << 20));
    }

    OK(write_in_pieces(key, 5, 0, 0));
    OK(read_around(key, 0));
    calls = sealed.calls;
    for (int call = 1; call <= calls; call++) REFUSED(CALLBACK, read_around(key, call));

    taes_reader *reader;
    rewind_file(SIZE, 1);
    sealed.failure = 1 << 20;
    REFUSED(CALLBACK, taes_reader_new(key, NULL, 0, read_file, NULL, &sealed, &reader));
    REFUSED(NULL, taes_reader_new(key, NULL, 0, NULL, NULL, &sealed, &reader));

    taes_writer *abandoned;
    rewind_file(SIZE, 0);
    REFUSED(NULL, taes_writer_new(key, NULL, 0, NULL, &sealed, &abandoned));
    OK(taes_writer_new(key, NULL, 0, write_file, &sealed, &abandoned));
    OK(taes_writer_write(abandoned, plain, SIZE));
    taes_writer_free(abandoned);
    opens(key, TAES_ERROR_DAMAGED, 3 * CHUNK);
}

static void set_context(const char *text) {
    context = (const uint8_t *)text, context_len = strlen(text);
}

static void contexts(const taes_secret *key) {
    for (int streamed = 0; streamed <= 1; streamed++) {
        set_context("users/17");
        OK(streamed ? write_in_pieces(key, 0, 0, 0) : seal(key, SIZE));
        opens(key, TAES_OK, SIZE);
        set_context("users/18");
        opens(key, TAES_ERROR_WRONG_SECRET, 0);
        set_context("");
        opens(key, TAES_ERROR_WRONG_SECRET, 0);
    }
    set_context("TAESVAULT");
    REFUSED(CONTEXT, seal(key, 1));
}

int main(void) {
    for (size_t i = 0; i < SIZE; i++) plain[i] = (uint8_t)(i % 251);
    taes_secret *key, *other, *password;
    REFUSED(KEY_LENGTH, taes_secret_key(plain, 16, &key));
    REFUSED(PASSWORD, taes_secret_password("", 0, &password));
    REFUSED(PASSWORD, taes_secret_password("cr\xe8me", 5, &password));
    REFUSED(PASSWORD, taes_secret_password("word", sizeof "word", &password));
    OK(taes_secret_key(plain, 32, &key));
    OK(taes_secret_key(plain + 1, 32, &other));
    // The first accent is a character of its own here, and is not in the stored files' password.
    const char *typed = "cre\xcc\x80me brûlée";
    OK(taes_secret_password(typed, strlen(typed), &password));

    stored_files(key, password);
    verdicts(key);
    lengths(key);
    faults(key, other);
    callbacks(key);
    contexts(key);
    taes_secret_free(key);
    taes_secret_free(other);
    taes_secret_free(password);
    return EXIT_SUCCESS;
}
