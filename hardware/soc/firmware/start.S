/* Memory is loaded whole and starts as zeros, so there is nothing to copy or clear. */
    .section .start, "ax"
    .globl _start
_start:
    .option push
    .option norelax
    la gp, __global_pointer$
    .option pop
    li sp, 0x40000
    call main
    li t0, 0x30000000
    sw a0, 0(t0)
1:  j 1b
