/* Prints what the library that it is linked to has. */
#include <anysize/anysize.h>
#include <stdio.h>

int main(void) {
    printf("%s, stack %d", asz_isa_name(asz_isa_best()), (int)asz_stack_bytes(ASZ_ISA_BEST));
    if (asz_openmp(2).count == 2)
        printf(", openmp");
    if (asz_context_hosted().blas)
        printf(", openblas");
    const asz_tensor empty = ASZ_TENSOR(NULL, ASZ_F64, 0);
    puts(asz_copy(NULL, &empty, &empty) == ASZ_OK ? ", f64" : "");
    return 0;
}
