// Clocks the system until its firmware stops, and exits with the firmware's status.
#include <cstdio>

#include "Vtaes_soc.h"
#include "verilated.h"

int main(int argc, char **argv) {
    constexpr long PATIENCE = 60'000'000;
    VerilatedContext context;
    context.commandArgs(argc, argv);
    Vtaes_soc soc{&context};
    for (long cycle = 0; cycle < PATIENCE; cycle++) {
        soc.rst = cycle < 4;
        for (int level : {0, 1}) {
            soc.clk = level;
            soc.eval();
        }
        if (soc.rst) continue;
        if (soc.stopped) return soc.exit_status;
        if (soc.trap) {
            std::fprintf(stderr, "the CPU trapped in cycle %ld\n", cycle);
            return 1;
        }
    }
    std::fprintf(stderr, "the firmware did not stop in %ld cycles\n", PATIENCE);
    return 1;
}
