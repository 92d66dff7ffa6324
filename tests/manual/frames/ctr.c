// Frames docs/c.md: taes_mode_ctr
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <taes.h>

int main(void) {
    uint8_t secret[32] = {0}, counter[16] = {0}, data[4] = {0};
    size_t len = sizeof data;
#include EXAMPLE
    // AES-256 of the zero block under the zero key.
    assert(memcmp(data, "\xdc\x95\xc0\x78", 4) == 0);
}
