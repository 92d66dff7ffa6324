// Counts instructions by single-stepping. Unlike the CPU's counters, that works in any virtual machine.

#include <signal.h>
#include <stddef.h>
#include <x86intrin.h>

#define TRAP_FLAG 0x100

static volatile size_t steps;

static void step(int signal) {
    (void)signal;
    steps++;
}

void start_counting(void) {
    sigaction(SIGTRAP, &(struct sigaction){.sa_handler = step}, NULL);
    steps = 0;
    __writeeflags(__readeflags() | TRAP_FLAG);
}

size_t stop_counting(void) {
    __writeeflags(__readeflags() & ~TRAP_FLAG);
    return steps;
}
