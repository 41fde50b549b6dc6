/* Neighbouring bytes at each lane's offset: one load a lane, on the sets that can. */
#ifndef ASZ_SIMD_SAMPLE_BYTE_RUN_H
#define ASZ_SIMD_SAMPLE_BYTE_RUN_H

#include "vec/dtypes.h"

#if REAL_IS_F64
/* Narrow dtypes have no f64 arithmetic. */
#elif ISA_HAS(FEATURE_WORD_LOADS)

typedef struct {
    vint words[2];
} byte_run;

/* It may read all of `length`, which is 4 or 8. */
INLINE byte_run read_bytes(const char *base, lane_offsets at, int length) {
    byte_run run;
    if (length == 4)
        run.words[0] = run.words[1] = vi_gather(base, at);
    else
        vi_gather2(base, at, run.words);
    return run;
}

INLINE vreal byte_of(const byte_run *run, int byte) {
    return v_unpack(ASZ_U8, run->words[byte / 4], byte % 4);
}

#else

typedef struct {
    const char *base;
    lane_offsets at;
} byte_run;

INLINE byte_run read_bytes(const char *base, lane_offsets at, int length) {
    (void)length;
    return (byte_run){base, at};
}

INLINE vreal byte_of(const byte_run *run, int byte) {
    return v_gather_as(ASZ_U8, run->base + byte, run->at);
}

#endif
#endif
