/* The vocabulary of masks: moving MOVE_LANES units of 1, 2 or 4 bytes under a bit for each.
 * moves/plain.h states the contract. */
#ifndef ASZ_VEC_MOVES_H
#define ASZ_VEC_MOVES_H

#include "core/arith.h"
#include "vec/vec.h"

#if IS_SCALAR || (ISA_IS(avx512) && defined(ASZ_AVX512_STAND_IN))
#include "vec/moves/plain.h"
#elif ISA_IS(avx512)
#include "vec/moves/avx512.h"
#elif ISA_IS(avx2)
#include "vec/moves/avx2.h"
#elif ISA_IS(neon)
#include "vec/moves/neon.h"
#elif ISA_IS(neon32)
#include "vec/moves/neon32.h"
#elif ISA_IS(helium)
#include "vec/moves/helium.h"
#elif ISA_IS(wasm)
#include "vec/moves/wasm.h"
#elif ISA_IS(rvv)
#include "vec/moves/rvv.h"
#else
#error "this instruction set has no moves"
#endif

#endif
