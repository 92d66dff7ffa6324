// Seals standard input under $PASSWORD. Given an offset, it opens a sealed file from that byte on.
//
//     cc seal.c $(pkg-config --cflags --libs taes) -o seal
//     ./seal <report.pdf >report.pdf.taes
//     ./seal 0 <report.pdf.taes >report.pdf

#define _POSIX_C_SOURCE 200809L
#define _FILE_OFFSET_BITS 64

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <taes.h>

static ptrdiff_t read_file(void *file, uint8_t *buffer, size_t len) {
    size_t count = fread(buffer, 1, len, file);
    return ferror(file) ? -1 : (ptrdiff_t)count;
}

static ptrdiff_t write_file(void *file, const uint8_t *bytes, size_t len) {
    return fwrite(bytes, 1, len, file) == len ? (ptrdiff_t)len : -1;
}

static int64_t seek_file(void *file, int64_t offset, int whence) {
    return fseeko(file, offset, whence) == 0 ? ftello(file) : -1;
}

static uint8_t buffer[1 << 16];

static taes_status seal(const taes_secret *secret) {
    taes_writer *writer;
    taes_status status = taes_writer_new(secret, NULL, 0, write_file, stdout, &writer);
    while (status == TAES_OK && !feof(stdin)) {
        ptrdiff_t len = read_file(stdin, buffer, sizeof buffer);
        status = len < 0 ? TAES_ERROR_CALLBACK : taes_writer_write(writer, buffer, (size_t)len);
    }
    // After a failure the file stays unfinished, so no reader takes it for a whole one.
    if (status == TAES_OK) status = taes_writer_finish(writer);
    taes_writer_free(writer);
    return status;
}

static taes_status unseal(const taes_secret *secret, uint64_t offset) {
    taes_reader *reader;
    taes_status status = taes_reader_new(secret, NULL, 0, read_file, seek_file, stdin, &reader);
    if (status == TAES_OK && offset > 0) status = taes_reader_seek(reader, offset);
    for (size_t len = sizeof buffer; status == TAES_OK && len == sizeof buffer;) {
        status = taes_reader_read(reader, buffer, sizeof buffer, &len);
        if (write_file(stdout, buffer, len) < 0) status = TAES_ERROR_CALLBACK;
    }
    taes_reader_free(reader);
    return status;
}

int main(int argc, char **argv) {
    const char *password = getenv("PASSWORD");
    taes_secret *secret;
    taes_status status = taes_secret_password(password, password ? strlen(password) : 0, &secret);
    if (status == TAES_OK)
        status = argc > 1 ? unseal(secret, strtoull(argv[1], NULL, 10)) : seal(secret);
    taes_secret_free(secret);
    if (status == TAES_OK && fflush(stdout) != 0) status = TAES_ERROR_CALLBACK;
    if (status != TAES_OK) fprintf(stderr, "seal: %s\n", taes_status_message(status));
    return status == TAES_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
