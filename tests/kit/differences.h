#ifndef KIT_DIFFERENCES_H
#define KIT_DIFFERENCES_H

#include <anysize/tensor.h>

/* `forward` fills `out` from f64 tensors, among them `variable`. Checks that `gradient` is the
 * central difference of the sum of out * grad_out by each element of the variable. */
void kit_check_gradient(void (*forward)(const void *), const void *arguments, const asz_tensor *out,
                        const asz_tensor *grad_out, const asz_tensor *variable,
                        const asz_tensor *gradient);

#endif
