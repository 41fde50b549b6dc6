#include "picture.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <stb_image.h>
#include <stb_image_write.h>

void fail(const char *subject, const char *cause) {
    (void)fprintf(stderr, "demo: %s: %s\n", subject, cause);
    exit(1);
}

static asz_error last_error;
const asz_context reporting = {.error = &last_error};

void check(asz_status status) {
    if (status != ASZ_OK)
        fail("anysize", last_error.message);
}

/* Remembers a block, so that it stays reachable. */
static void *keep(void *block) {
    static void *volatile kept[16];
    static int count;
    return kept[count++ % 16] = block;
}

void *allocate(int64_t count, int size) {
    void *memory = calloc((size_t)count, (size_t)size);
    if (!memory)
        fail("the picture", "too large for this machine's memory");
    return keep(memory);
}

asz_tensor new_picture(asz_dtype dtype, int64_t height, int64_t width) {
    return asz_image(allocate(3 * height * width, asz_dtype_size(dtype)), dtype, height, width, 3,
                     0);
}

/* Tells a file that is no picture from one that is a damaged picture. */
static void check_signature(const char *path, FILE *file) {
    char start[4] = {0};
    if (fread(start, 1, sizeof start, file) == 0)
        fail(path, ferror(file) ? strerror(errno) : "the file is empty");
    if (memcmp(start, "\x89PNG", 4) != 0 && memcmp(start, "\xff\xd8", 2) != 0)
        fail(path, "not a PNG or JPEG image");
    if (fseek(file, 0, SEEK_SET) != 0)
        fail(path, strerror(errno));
}

asz_tensor read_picture(const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file)
        fail(path, strerror(errno));
    check_signature(path, file);
    int width, height, channels;
    void *pixels = stbi_load_from_file(file, &width, &height, &channels, 3);
    if (!pixels) {
        char cause[128];
        (void)snprintf(cause, sizeof cause, "the image is damaged or of an unsupported kind (%s)",
                       stbi_failure_reason());
        fail(path, cause);
    }
    (void)fclose(file);
    return asz_image(keep(pixels), ASZ_U8, height, width, 3, 0);
}

/* The colour of the chart, at a distance from its centre in half diagonals. */
static float chart_colour(float x, float y, int channel) {
    const float cell = 0.08F, across = x / cell, down = y / cell;
    const bool on_line =
        fabsf(across - roundf(across)) < 0.04F || fabsf(down - roundf(down)) < 0.04F;
    const bool on_ring = fabsf(hypotf(x, y) - 4 * cell) < 0.006F;
    if (on_line || on_ring)
        return on_ring && channel == 0 ? 220 : 30;
    const float tint[] = {x, y, -x};
    return ((int)(floorf(across) + floorf(down)) & 1 ? 230.0F : 180.0F) + 16 * tint[channel];
}

asz_tensor draw_chart(void) {
    enum { WIDTH = 1280, HEIGHT = 720, SAMPLES = 4 };
    const float unit = hypotf(WIDTH, HEIGHT) / 2;
    uint8_t *const pixels = allocate((int64_t)WIDTH * HEIGHT, 3);
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        const int column = i % WIDTH, row = i / WIDTH;
        float sum[3] = {0};
        for (int s = 0; s < SAMPLES; s++) {
            const float x = ((float)column + (s & 1 ? 0.25F : 0.75F) - WIDTH / 2.0F) / unit;
            const float y = ((float)row + (s & 2 ? 0.25F : 0.75F) - HEIGHT / 2.0F) / unit;
            for (int c = 0; c < 3; c++)
                sum[c] += chart_colour(x, y, c);
        }
        for (int c = 0; c < 3; c++)
            pixels[3 * i + c] = (uint8_t)(sum[c] / SAMPLES);
    }
    return asz_image(pixels, ASZ_U8, HEIGHT, WIDTH, 3, 0);
}

void write_picture(const char *path, const asz_tensor *picture) {
    errno = 0;
    if (!stbi_write_png(path, (int)picture->shape[3], (int)picture->shape[2], 3, picture->data, 0))
        fail(path, errno ? strerror(errno) : "cannot be written");
}
