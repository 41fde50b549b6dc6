/* Scatter, select, fill and copy under a mask. docs/masks.md has more.
 *
 * A mask is bool or u8, any byte but 0 is true, and it broadcasts to the data's shape. Data has any
 * dtype, all tensors alike, and is moved bit for bit. Order is the row-major order of a view's
 * indices, whatever its strides. Elements under a false mask may be rewritten with their own value.
 */
#ifndef ANYSIZE_MASK_H
#define ANYSIZE_MASK_H

#include <anysize/context.h>
#include <anysize/tensor.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The i-th true position of self gets the i-th element of source, which has any shape. If source is
 * too short, self is untouched. `count` may be NULL; else it gets the number of true positions,
 * also when source is too short. */
ASZ_OPERATOR asz_status asz_masked_scatter(const asz_context *ctx, const asz_tensor *self,
                                           int64_t *count, const asz_tensor *mask,
                                           const asz_tensor *source);

/* grad_self is grad_out with 0 at the true positions, and may be the same view. grad_source, of any
 * shape that is long enough, is grad_out at the true positions, then zeros. Either may be NULL. */
ASZ_OPERATOR asz_status asz_masked_scatter_backward(const asz_context *ctx,
                                                    const asz_tensor *grad_self,
                                                    const asz_tensor *grad_source,
                                                    const asz_tensor *grad_out,
                                                    const asz_tensor *mask);

/* Input and mask broadcast together. The chosen elements fill the start of out, which has any
 * shape, and the rest of it is untouched. `count` is as for asz_masked_scatter. */
ASZ_OPERATOR asz_status asz_masked_select(const asz_context *ctx, const asz_tensor *out,
                                          int64_t *count, const asz_tensor *input,
                                          const asz_tensor *mask);

/* Scatter and select that never wait for a GPU, and so can be captured in a graph. `count` is NULL,
 * or one i64 on the context's device. If source or out is too short, only count is written, and the
 * status is still ASZ_OK. */
ASZ_OPERATOR asz_status asz_masked_scatter_async(const asz_context *ctx, const asz_tensor *self,
                                                 const asz_tensor *count, const asz_tensor *mask,
                                                 const asz_tensor *source);
ASZ_OPERATOR asz_status asz_masked_select_async(const asz_context *ctx, const asz_tensor *out,
                                                const asz_tensor *count, const asz_tensor *input,
                                                const asz_tensor *mask);

/* The true positions get `value`, converted as by asz_copy; for complex data it is the real part.
 */
ASZ_OPERATOR asz_status asz_masked_fill(const asz_context *ctx, const asz_tensor *self,
                                        const asz_tensor *mask, double value);

/* self = source at the true positions. source has self's dtype, and broadcasts to its shape. */
ASZ_OPERATOR asz_status asz_masked_copy(const asz_context *ctx, const asz_tensor *self,
                                        const asz_tensor *mask, const asz_tensor *source);

/* The number of true elements of the view. */
ASZ_OPERATOR asz_status asz_mask_count(const asz_context *ctx, int64_t *count,
                                       const asz_tensor *mask);

#ifdef __cplusplus
}
#endif

#endif
