/* GCC's OpenMP runtime keeps its threads between calls. The child of a fork has none of them, and
 * would wait for them for ever. So they are let go before a fork, and each process starts new ones
 * when it next needs them. */
#include "adapters/fork.h"

#if defined(__ELF__) && defined(__unix__)
#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>

/* Weak, since OpenBLAS may bring an OpenMP runtime to a program that otherwise has none. */
extern int omp_pause_resource_all(int kind) __attribute__((weak));

static void release_threads(void) {
    enum { PAUSE_SOFT = 1 };
    if (omp_pause_resource_all)
        omp_pause_resource_all(PAUSE_SOFT);
}

void asz_survive_fork(void) {
    static atomic_flag watching = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&watching))
        pthread_atfork(release_threads, NULL, NULL);
}
#else
void asz_survive_fork(void) {}
#endif
