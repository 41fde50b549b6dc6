/* The C headers that the CPU's kernels are written over, for C++. A GPU thread is one scalar lane.
 * This comes before any other of those headers, which have no C linkage of their own. */
#ifndef ASZ_CUDA_CORE_CUH
#define ASZ_CUDA_CORE_CUH

#include <assert.h>
#include <math.h>
#include <string.h>

#include <cuda_runtime.h>

extern "C" {
#include "camera/frame.h"
#include "camera/lens.h"
#include "copy/plan.h"
#include "core/check.h"
#include "core/convert.h"
#include "detection/attention.h"
#include "detection/roi.h"
#include "distance/plan.h"
#include "mask/plan.h"
#include "matmul/quantized.h"
#include "resize/plan.h"
#include "sample/plan.h"
#include "search/farthest.h"
}
#include "vec/dtypes.h"

constexpr int WARP = 32;

#define DEVICE __device__ __forceinline__
#define OUT_OF_LINE \
    [[maybe_unused]] __device__ __attribute__((noinline)) /* for what is long and rare */

#ifdef __CUDA_ARCH__
#define PRAGMA(text) _Pragma(#text)
#define UNROLL_BY(times) PRAGMA(unroll times)
#else
#define UNROLL_BY(times)
#endif
#define KEEP_LOOP UNROLL_BY(1)

#endif
