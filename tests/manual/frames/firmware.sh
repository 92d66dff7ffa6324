# shellcheck shell=bash disable=SC1090
# Frames docs/embedded.md: taes_ctr_init
library=target/firmware/thumbv7em-none-eabihf/bitsliced
cat >firmware.c <<END
#include "board.h"
static void test(void) {
    uint8_t key_bytes[16] = {0}, counter[16] = {0}, message[4] = {0};
    size_t len = sizeof message;
#include "$EXAMPLE"
    OK(status);
    // AES-128 of the zero block under the zero key.
    SAME(message, "\x66\xe9\x4b\xd4", 4);
}
END
arm-none-eabi-gcc -Os -Wall -Wextra -Werror -ffreestanding -nostdlib -mcpu=cortex-m4 -mfloat-abi=hard -z noexecstack \
    -Wl,--gc-sections,--section-start=.vectors=0,-Ttext=0x100,-Tdata=0x20000000,-u,vectors \
    -Iembedded/library/tests -I$library firmware.c $library/libtaes.a -o firmware.elf
qemu-system-arm -M mps2-an386 -display none -semihosting -kernel firmware.elf </dev/null
