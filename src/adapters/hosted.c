#include <anysize/context.h>

asz_context asz_context_hosted(void) {
    return (asz_context){.threads = asz_openmp(0), .blas = asz_openblas()};
}
