// All that a test needs to run without a C library: on QEMU's MPS2 board for Cortex-M, and as a
// process of qemu-riscv32 for RV32. A failed check prints its line and ends the run.

#include <taes_firmware.h>

static void test(void);

#ifdef __arm__
static void semihost(int call, const void *argument) {
    register int r0 __asm__("r0") = call;
    register const void *r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
}

static void end(const char *failure) {
    semihost(0x04, failure);                                // SYS_WRITE0
    semihost(0x18, (void *)(*failure ? 0x20023 : 0x20026)); // SYS_EXIT: an error, or success
}
#else
static void linux_call(int call, long first, const void *second, long third) {
    register long a0 __asm__("a0") = first, a2 __asm__("a2") = third, a7 __asm__("a7") = call;
    register const void *a1 __asm__("a1") = second;
    __asm__ volatile("ecall" : "+r"(a0) : "r"(a1), "r"(a2), "r"(a7) : "memory");
}

static void end(const char *failure) {
    for (const char *next = failure; *next; next++) linux_call(64, 2, next, 1); // write
    linux_call(93, *failure != 0, 0, 0);                                        // exit
}
#endif

void _start(void) {
    test();
    end("");
}

#ifdef __arm__
static void fault(void) { end("a fault\n"); }

// The stack's top, then reset, NMI and hard fault.
__attribute__((section(".vectors"))) void (*const vectors[])(void) = {
    (void (*)(void))0x20010000, _start, fault, fault};
#endif

#define TEXT(x) #x
#define LINE(x) TEXT(x)
#define CHECK(condition) ((condition) ? (void)0 : end(__FILE__ ":" LINE(__LINE__) ": " #condition "\n"))
#define OK(call) CHECK((call) == TAES_OK)
#define REFUSED(code, call) CHECK((call) == TAES_ERROR_##code)
#define BYTES(text) ((const uint8_t *)(text))
#define SAME(a, b, len) CHECK(__builtin_memcmp(a, b, len) == 0)
