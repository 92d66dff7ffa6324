/* The instructions of taes_pcpi, for GCC or Clang on RV32. A word holds a column, row 0 lowest. */
#ifndef TAES_INSN_H
#define TAES_INSN_H

#include <stdint.h>

/* `funct7` must be a constant. It is volatile because the result depends on the key buffer. */
#define TAES_INSN(funct3, funct7, a, b)                                 \
    __extension__({                                                     \
        uint32_t taes_result_;                                          \
        __asm__ volatile(".insn r 0x2b, %3, %4, %0, %1, %2"             \
                         : "=r"(taes_result_)                           \
                         : "r"(a), "r"(b), "i"(funct3), "i"(funct7));   \
        taes_result_;                                                   \
    })

/* Writes word `index` of the schedule, 0 to 59. To erase the key, write zero to all of them. */
static inline void taes_insn_key(uint32_t index, uint32_t word) {
    __asm__ volatile(".insn r 0x2b, 1, 0, zero, %0, %1" : : "r"(index), "r"(word));
}

/* Round `number` on the four words of `state`, in eight instructions. Both other arguments are
 * constants. The caller adds round key 0. */
#define TAES_INSN_ROUND(state, number, last)                                        \
    do {                                                                            \
        uint32_t taes_01_ = TAES_INSN(0, 0, (state)[0], (state)[1]);                \
        uint32_t taes_12_ = TAES_INSN(0, 0, (state)[1], (state)[2]);                \
        uint32_t taes_23_ = TAES_INSN(0, 0, (state)[2], (state)[3]);                \
        uint32_t taes_30_ = TAES_INSN(0, 0, (state)[3], (state)[0]);                \
        (state)[0] = TAES_INSN(2 + (last), 4 * (number), taes_01_, taes_23_);       \
        (state)[1] = TAES_INSN(2 + (last), 4 * (number) + 1, taes_12_, taes_30_);   \
        (state)[2] = TAES_INSN(2 + (last), 4 * (number) + 2, taes_23_, taes_01_);   \
        (state)[3] = TAES_INSN(2 + (last), 4 * (number) + 3, taes_30_, taes_12_);   \
    } while (0)

#endif
