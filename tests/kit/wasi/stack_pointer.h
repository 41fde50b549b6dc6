/* WebAssembly keeps a C program's arrays on a stack in its memory, whose top is a global. */
#ifndef KIT_WASI_STACK_POINTER_H
#define KIT_WASI_STACK_POINTER_H

static inline char *kit_stack_pointer(void) {
    char *top;
    __asm__ volatile(".globaltype __stack_pointer, i32\nglobal.get __stack_pointer\nlocal.set %0"
                     : "=r"(top));
    return top;
}

static inline void kit_set_stack_pointer(const char *top) {
    __asm__ volatile(".globaltype __stack_pointer, i32\nlocal.get %0\nglobal.set __stack_pointer"
                     :
                     : "r"(top)
                     : "memory");
}

#endif
