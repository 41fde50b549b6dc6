/* Copying between layouts and dtypes. */
#ifndef ANYSIZE_COPY_H
#define ANYSIZE_COPY_H

#include <anysize/context.h>
#include <anysize/tensor.h>

#ifdef __cplusplus
extern "C" {
#endif

/* dst = src, broadcast to dst's shape. Equal dtypes are copied bit for bit, and any real dtype
 * converts to any other with one rounding, ties to even. Integers saturate and take NaN as 0; a
 * bool is true for anything but zero. */
ASZ_OPERATOR asz_status asz_copy(const asz_context *ctx, const asz_tensor *dst,
                                 const asz_tensor *src);

#ifdef __cplusplus
}
#endif

#endif
