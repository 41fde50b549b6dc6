/* Pictures for the demo: read, drawn and written as interleaved pixels. */
#ifndef DEMO_PICTURE_H
#define DEMO_PICTURE_H

#include <anysize/anysize.h>

/* Each of these says what went wrong on one line and exits if it cannot do its job. */

/* Zeroed memory, which the demo keeps until it exits. */
void *allocate(int64_t count, int size);

/* Pictures are RGB: [1, 3, height, width]. */
asz_tensor new_picture(asz_dtype dtype, int64_t height, int64_t width);

/* A PNG or JPEG file, as bytes. */
asz_tensor read_picture(const char *path);

/* A chart of straight lines. */
asz_tensor draw_chart(void);

/* Writes dense bytes as a PNG. */
void write_picture(const char *path, const asz_tensor *picture);

/* For the status of a call that has the error of this context. */
extern const asz_context reporting;
void check(asz_status status);

_Noreturn void fail(const char *subject, const char *cause);

#endif
