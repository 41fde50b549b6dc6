#include "oracle/camera.h"

#include <math.h>

typedef struct {
    long double at[3][3];
} matrix;

static matrix matrix_or(const double *given, const double *otherwise) {
    bool absent = true;
    for (int i = 0; i < 9; i++)
        absent = absent && given[i] == 0;
    matrix m;
    for (int i = 0; i < 9; i++)
        m.at[i / 3][i % 3] = absent ? otherwise[i] : given[i];
    return m;
}

static long double determinant(matrix m) {
    long double sum = 0;
    for (int i = 0; i < 3; i++)
        sum += m.at[0][i] * m.at[1][(i + 1) % 3] * m.at[2][(i + 2) % 3] -
               m.at[2][i] * m.at[1][(i + 1) % 3] * m.at[0][(i + 2) % 3];
    return sum;
}

/* In place, by Cramer's rule. */
static void solve(matrix m, long double vector[3]) {
    long double solution[3];
    for (int column = 0; column < 3; column++) {
        matrix replaced = m;
        for (int row = 0; row < 3; row++)
            replaced.at[row][column] = vector[row];
        solution[column] = determinant(replaced) / determinant(m);
    }
    for (int i = 0; i < 3; i++)
        vector[i] = solution[i];
}

static void through_pinhole(const double *d, long double *x, long double *y) {
    const long double q = *x * *x + *y * *y, k1 = d[0], k2 = d[1], p1 = d[2], p2 = d[3], k3 = d[4],
                      tx = d[12], ty = d[13];
    const long double g = (1 + k1 * q + k2 * q * q + k3 * q * q * q) /
                          (1 + d[5] * q + d[6] * q * q + d[7] * q * q * q);
    const long double a = *x * g + 2 * p1 * *x * *y + p2 * (q + 2 * *x * *x) + d[8] * q +
                          d[9] * q * q,
                      b = *y * g + p1 * (q + 2 * *y * *y) + 2 * p2 * *x * *y + d[10] * q +
                          d[11] * q * q;
    const long double depth = a * sinl(ty) - b * sinl(tx) * cosl(ty) + cosl(tx) * cosl(ty);
    *x = a * cosl(tx) / depth;
    *y = (b * cosl(ty) - a * sinl(tx) * sinl(ty)) / depth;
}

static void through_fisheye(const double *k, long double *x, long double *y) {
    const long double r = sqrtl(*x * *x + *y * *y), t = atanl(r), s = t * t,
                      bent = t * (1 + k[0] * s + k[1] * s * s + k[2] * s * s * s +
                                  k[3] * s * s * s * s);
    *x *= r > 0 ? bent / r : 1;
    *y *= r > 0 ? bent / r : 1;
}

void oracle_lens_grid(oracle_answer *answer, const asz_tensor *grid, const asz_lens *lens) {
    static const double identity[] = {1, 0, 0, 0, 1, 0, 0, 0, 1};
    ORACLE_EACH(grid, e) {
        long double ray[] = {e.index[2], e.index[1], 1};
        solve(matrix_or(lens->projection, lens->camera), ray);
        solve(matrix_or(lens->rotation, identity), ray);
        long double x = ray[0] / ray[2], y = ray[1] / ray[2];
        (lens->model == ASZ_LENS_FISHEYE ? through_fisheye : through_pinhole)(lens->distortion, &x,
                                                                              &y);
        x = lens->camera[0] * x + lens->camera[2];
        y = lens->camera[4] * y + lens->camera[5];
        /* The promise is for positions in an image of up to 8192 pixels. */
        const long double beyond = fmaxl(fmaxl(fabsl(x), fabsl(y)) / 8192, 1);
        answer[e.flat] = ray[2] > 0
                             ? (oracle_answer){e.index[3] ? y : x,
                                               oracle_bound(grid->dtype == ASZ_F64, 0.01L * beyond)}
                             : (oracle_answer){NAN};
    }
}

static long double chroma_at(const asz_tensor *plane, const asz_tensor *luma, const int64_t *at) {
    return ORACLE_AT(plane, at[0], 0, plane->shape[2] < luma->shape[2] ? at[2] / 2 : at[2],
                     plane->shape[3] < luma->shape[3] ? at[3] / 2 : at[3]);
}

void oracle_write_rgb(const asz_tensor *rgb, const asz_yuv *frame) {
    const bool old = frame->colors == ASZ_YUV_BT601 || frame->colors == ASZ_YUV_BT601_FULL,
               limited = frame->colors == ASZ_YUV_BT601 || frame->colors == ASZ_YUV_BT709;
    const long double kr = old ? 0.299L : 0.2126L, kb = old ? 0.114L : 0.0722L;
    ORACLE_EACH(rgb, e) {
        long double y = oracle_at(&frame->y, e.index),
                    u = chroma_at(&frame->u, &frame->y, e.index) - 128,
                    v = chroma_at(&frame->v, &frame->y, e.index) - 128;
        if (limited)
            y = (y - 16) * 255 / 219, u = u * 255 / 224, v = v * 255 / 224;
        const long double r = y + 2 * (1 - kr) * v, b = y + 2 * (1 - kb) * u,
                          g = (y - kr * r - kb * b) / (1 - kr - kb);
        oracle_write(rgb->dtype, e.address, e.index[1] == 0 ? r : e.index[1] == 1 ? g : b);
    }
}

oracle_answer oracle_clamp_colour(oracle_answer sample, long double white) {
    if (!isnan(sample.value)) {
        sample.value = fminl(fmaxl(sample.value, fminl(white, 0)), fmaxl(white, 0));
        sample.bound += ORACLE_COLOUR_BOUND;
    }
    return sample;
}
