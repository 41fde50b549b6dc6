/* The vocabulary of masks: moving MOVE_LANES units of 1, 2 or 4 bytes under a bit for each.
 * moves/plain.h states the contract. */
#ifndef ASZ_VEC_MOVES_H
#define ASZ_VEC_MOVES_H

#include "core/arith.h"
#include "vec/vec.h"

#if IS_SCALAR || (defined(ASZ_FOR_AVX512) && defined(ASZ_AVX512_STAND_IN))
#include "vec/moves/plain.h"
#elif defined(ASZ_FOR_AVX512)
#include "vec/moves/avx512.h"
#elif defined(ASZ_FOR_AVX2)
#include "vec/moves/avx2.h"
#else
#include "vec/moves/neon.h"
#endif

#endif
