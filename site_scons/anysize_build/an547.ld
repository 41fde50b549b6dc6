/* qemu's Cortex-M55 starts from vectors at 0, but has only 512 KiB there. So a program goes to its
 * SRAM, and this repeats the stack's top, the reset handler and that of a fault. */
PHDRS { vectors PT_LOAD; }
SECTIONS {
    .vectors 0 : { LONG(__stack) LONG(_start | 1) LONG(0) LONG(arm_hardfault_isr | 1) } :vectors
}
