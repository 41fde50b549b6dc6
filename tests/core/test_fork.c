/* Threads that a process used before a fork are gone in its child. */
#include "kit/tensors.h"
#include "kit/test.h"

#if defined(__unix__) && !defined(KIT_SANITIZED)
#include <sys/wait.h>
#include <unistd.h>

enum { SIDE = 300, PATIENCE_SECONDS = 60 };

static bool multiplies(const asz_context *ctx) {
    const asz_tensor ones = KIT_WITH(KIT_DENSE(ASZ_F32, SIDE, SIDE), 1), out = kit_like(&ones);
    return asz_matmul(ctx, &out, &ones, &ones) == ASZ_OK &&
           ORACLE_AT(&out, SIDE - 1, SIDE - 1) == SIDE;
}

static void check_both_sides(asz_context ctx) {
    CHECK(multiplies(&ctx));
    const pid_t child = fork();
    if (child == 0) {
        alarm(PATIENCE_SECONDS);
        _exit(!multiplies(&ctx));
    }
    int status = -1;
    CHECK(child > 0 && waitpid(child, &status, 0) == child);
    REQUIRE(status == 0, "the child %s", WIFSIGNALED(status) ? "hung or crashed" : "was wrong");
    CHECK(multiplies(&ctx));
}

TEST(fork, openmp_works_in_the_child) { check_both_sides((asz_context){.threads = asz_openmp(2)}); }

TEST(fork, openblas_works_in_the_child) {
    if (!asz_openblas())
        kit_skip("this build has no OpenBLAS");
    check_both_sides((asz_context){.blas = asz_openblas()});
}
#else
TEST(fork, works) { kit_skip("this target has no fork, or a sanitizer that does not follow one"); }
#endif
