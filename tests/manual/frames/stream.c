// Frames docs/c.md: taes_stream_update
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <taes.h>

int main(void) {
    uint8_t zeros[16] = {0}, *iv = zeros;
    taes_key *key;
    taes_mode *mode;
    taes_stream *stream;
    if (taes_key_new(zeros, 16, NULL, &key) != TAES_OK) return 1;
    if (!freopen("notes.txt", "rb", stdin) || !freopen("notes.cbc", "wb", stdout)) return 1;
#include EXAMPLE
    fflush(stdout);
    return 0 != system("z=00000000000000000000000000000000; "
                       "openssl enc -aes-128-cbc -K $z -iv $z -in notes.txt | cmp - notes.cbc");
}
