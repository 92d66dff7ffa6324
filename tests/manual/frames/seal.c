// Frames docs/c.md: taes_seal_capacity
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <taes.h>

int main(void) {
    const char *password = getenv("PASSWORD");
    uint8_t data[] = "attack at dawn";
    size_t len = sizeof data;
    taes_secret *secret;
#include EXAMPLE
    assert(len == sizeof data && memcmp(data, "attack at dawn", len) == 0);
    FILE *command = popen("taes decrypt --password-env PASSWORD | grep -qa 'attack at dawn'", "w");
    fwrite(sealed, 1, sealed_len, command);
    return 0 != pclose(command);
}
