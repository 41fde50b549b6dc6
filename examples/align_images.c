/* Finds the rotation and shift between two images by gradient descent: forward through
 * asz_affine_grid and asz_grid_sample, and back through their backward calls. */
#include <math.h>
#include <stdio.h>

#include "example.h"

enum { SIDE = 64, PIXELS = SIDE * SIDE, STEPS = 300 };

typedef struct {
    float angle, x, y;
} pose;

/* Three blobs, as a camera at the given pose sees them. */
static void draw(float *image, pose p) {
    static const float blobs[3][3] = {{-0.4F, -0.2F, 1}, {0.35F, -0.3F, 0.7F}, {0.1F, 0.45F, 0.9F}};
    for (int i = 0; i < PIXELS; i++) {
        const int row = i / SIDE;
        const float u = (float)(2 * (i % SIDE) + 1) / SIDE - 1, v = (float)(2 * row + 1) / SIDE - 1;
        const float x = cosf(p.angle) * u - sinf(p.angle) * v + p.x;
        const float y = sinf(p.angle) * u + cosf(p.angle) * v + p.y;
        for (int b = 0; b < 3; b++) {
            const float distance = hypotf(x - blobs[b][0], y - blobs[b][1]);
            image[i] += blobs[b][2] * expf(-20 * distance * distance);
        }
    }
}

int main(void) {
    static float moving[PIXELS], fixed[PIXELS], warped[PIXELS], points[PIXELS][2],
        grad_points[PIXELS][2];
    const pose truth = {0.3F, 0.12F, -0.08F};
    draw(moving, (pose){0, 0, 0});
    draw(fixed, truth);

    const asz_tensor input = ASZ_TENSOR(moving, ASZ_F32, 1, 1, SIDE, SIDE);
    const asz_tensor out = ASZ_TENSOR(warped, ASZ_F32, 1, 1, SIDE, SIDE);
    const asz_tensor grid = ASZ_TENSOR(points, ASZ_F32, 1, SIDE, SIDE, 2);
    const asz_tensor grad_grid = ASZ_TENSOR(grad_points, ASZ_F32, 1, SIDE, SIDE, 2);

    pose p = {0, 0, 0};
    for (int step = 0; step < STEPS; step++) {
        const float cosine = cosf(p.angle), sine = sinf(p.angle);
        float matrix[2][3] = {{cosine, -sine, p.x}, {sine, cosine, p.y}}, grad[2][3];
        const asz_tensor theta = ASZ_TENSOR(matrix, ASZ_F32, 1, 2, 3);
        const asz_tensor grad_theta = ASZ_TENSOR(grad, ASZ_F32, 1, 2, 3);
        must(asz_affine_grid(&context, &grid, &theta, false));
        must(asz_grid_sample(&context, &out, &input, &grid, NULL));

        /* `out` becomes the gradient of the mean squared error. */
        for (int i = 0; i < PIXELS; i++)
            warped[i] = 2 * (warped[i] - fixed[i]) / PIXELS;
        must(asz_grid_sample_backward(&context, NULL, &grad_grid, &out, &input, &grid, NULL));
        must(asz_affine_grid_backward(&context, &grad_theta, &grad_grid, false));

        const float rate = 0.3F;
        p.angle -= rate * (cosine * (grad[1][0] - grad[0][1]) - sine * (grad[0][0] + grad[1][1]));
        p.x -= rate * grad[0][2];
        p.y -= rate * grad[1][2];
    }

    printf("found angle %.4f, shift (%.4f, %.4f)\n", (double)p.angle, (double)p.x, (double)p.y);
    printf("true  angle %.4f, shift (%.4f, %.4f)\n", (double)truth.angle, (double)truth.x,
           (double)truth.y);
    return !(fabsf(p.angle - truth.angle) + fabsf(p.x - truth.x) + fabsf(p.y - truth.y) < 2e-3F);
}
