/* Pictures for the demo: read, drawn and written as interleaved pixels. */
#ifndef DEMO_PICTURE_H
#define DEMO_PICTURE_H

#include <anysize/anysize.h>

/* Each of these says what went wrong on one line and exits if it cannot do its job. */

/* Zeroed memory, which the demo keeps until it exits. */
void *allocate(int64_t count, int size);

/* A PNG or JPEG file as [1, channels, height, width]: u8, or u16 for a 16-bit PNG. */
asz_tensor read_picture(const char *path);

/* A chart of straight lines, as a lens with the given barrel distortion would show it. */
asz_tensor draw_chart(float distortion);

/* Writes two pictures of one shape side by side, as an 8-bit PNG. */
void write_pair(const char *path, const asz_tensor *left, const asz_tensor *right);

_Noreturn void fail(const char *subject, const char *cause);

#endif
