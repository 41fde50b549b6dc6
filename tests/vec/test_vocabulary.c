#include "kit/test.h"
#include "vec/vocabulary.h"

static void check(asz_isa isa) {
    static vocabulary_check *const checks[ISA_SLOTS][2] = KERNEL_TABLE_WITH_F64(check_vocabulary);
    if (!asz_isa_available(isa))
        kit_skip("not in this build or processor");
    checks[isa][0]();
    if (!(F32_ONLY_ISAS >> isa & 1))
        checks[isa][1]();
}

TEST(vocabulary, scalar) { check(ASZ_ISA_SCALAR); }
TEST(vocabulary, avx2) { check(ASZ_ISA_AVX2); }
TEST(vocabulary, neon) { check(ASZ_ISA_NEON); }
TEST(vocabulary, neon32) { check(ASZ_ISA_NEON32); }
TEST(vocabulary, helium) { check(ASZ_ISA_HELIUM); }
TEST(vocabulary, wasm) { check(ASZ_ISA_WASM); }
TEST(vocabulary, rvv) { check(ASZ_ISA_RVV); }

#ifdef ASZ_AVX512_STAND_IN
TEST(vocabulary, avx512_stand_in) { check(ASZ_ISA_AVX512); }
TEST(vocabulary, avx512) { kit_skip("this processor lacks AVX-512"); }
#else
TEST(vocabulary, avx512) { check(ASZ_ISA_AVX512); }
#endif
