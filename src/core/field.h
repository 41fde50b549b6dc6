/* Images as plans hold them. Axes are numbered x, y, z: the reverse of a tensor's order. */
#ifndef ASZ_CORE_FIELD_H
#define ASZ_CORE_FIELD_H

#include <string.h>

#include "core/extent.h"

/* The longest axis on which f32 positions are precise enough. */
enum { F32_AXIS_LIMIT = 65536 };

/* A tensor as batch, channels and up to three axes, with strides in bytes. A shared batch has
 * stride 0. A grid's channels are its coordinates. A transform's rows are its channels, and its
 * columns its x axis. */
typedef struct asz_field {
    char *data; /* NULL for an optional tensor that is absent */
    asz_dtype dtype;
    ptrdiff_t batch, channel, axis[3];
} asz_field;

/* In place: a struct that is written piece by piece and then copied whole stalls a processor. */
static inline void set_field(asz_field *field, const asz_tensor *t, int channel_dim, int x_dim,
                             int axes) {
    field->data = (char *)t->data;
    field->dtype = t->dtype;
    field->batch = byte_stride(t, 0);
    field->channel = byte_stride(t, channel_dim);
    for (int a = 0; a < 3; a++)
        field->axis[a] = a < axes ? byte_stride(t, x_dim - a) : 0;
}

static inline void set_image_field(asz_field *field, const asz_tensor *t) {
    set_field(field, t, 1, t->ndim - 1, t->ndim - 2);
}

static inline void set_per_channel_field(asz_field *field, const asz_tensor *t) {
    memset(field, 0, sizeof *field);
    if (t)
        set_field(field, t, 0, 0, 0);
}

/* Whether a pixel's channels are neighbours in memory, and the pixels of a row are not. */
static inline bool is_interleaved(const asz_field *image) {
    return image->channel == dtype_size(image->dtype) && image->axis[0] != image->channel;
}

#endif
