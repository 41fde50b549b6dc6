/* Trains a two-layer classifier to tell three rings apart, then runs it. All memory is static, and
 * batches come in any size, as from a sensor: some are empty, and need no code of their own. */
#include <math.h>
#include <stdio.h>

#include "example.h"

enum { INPUTS = 2, HIDDEN = 32, CLASSES = 3, MOST_ROWS = 48, STEPS = 3000 };

static float w1[HIDDEN][INPUTS], b1[HIDDEN], w2[CLASSES][HIDDEN], b2[CLASSES];
static float points[MOST_ROWS][INPUTS], hidden[MOST_ROWS][HIDDEN], scores[MOST_ROWS][CLASSES];
static int labels[MOST_ROWS];

#define MATRIX(array, rows, columns) \
    (const asz_tensor[]) { ASZ_TENSOR(array, ASZ_F32, rows, columns) }
#define VECTOR(array, size) \
    (const asz_tensor[]) { ASZ_TENSOR(array, ASZ_F32, size) }

static void draw_batch(int rows) {
    for (int r = 0; r < rows; r++) {
        labels[r] = (int)uniform(0, CLASSES);
        const float radius = 0.3F + 0.7F * (float)labels[r] + uniform(-0.25F, 0.25F),
                    angle = uniform(0, 6.2832F);
        points[r][0] = radius * cosf(angle);
        points[r][1] = radius * sinf(angle);
    }
}

static void forward(int rows) {
    const asz_linear_options relu = {.activation = ASZ_ACT_RELU};
    must(asz_linear(&context, MATRIX(hidden, rows, HIDDEN), MATRIX(points, rows, INPUTS),
                    MATRIX(w1, HIDDEN, INPUTS), VECTOR(b1, HIDDEN), &relu));
    must(asz_linear(&context, MATRIX(scores, rows, CLASSES), MATRIX(hidden, rows, HIDDEN),
                    MATRIX(w2, CLASSES, HIDDEN), VECTOR(b2, CLASSES), NULL));
}

static void descend(float *weights, const float *gradients, int count) {
    for (int i = 0; i < count; i++)
        weights[i] -= 0.2F / MOST_ROWS * gradients[i];
}

static void learn(int rows) {
    static float grad_hidden[MOST_ROWS][HIDDEN], grad_w1[HIDDEN][INPUTS], grad_b1[HIDDEN],
        grad_w2[CLASSES][HIDDEN], grad_b2[CLASSES];
    /* The scores become the gradient of their cross-entropy. */
    for (int r = 0; r < rows; r++) {
        const float total = expf(scores[r][0]) + expf(scores[r][1]) + expf(scores[r][2]);
        for (int c = 0; c < CLASSES; c++)
            scores[r][c] = expf(scores[r][c]) / total - (float)(c == labels[r]);
    }
    must(asz_linear_backward(&context, MATRIX(grad_hidden, rows, HIDDEN),
                             MATRIX(grad_w2, CLASSES, HIDDEN), VECTOR(grad_b2, CLASSES),
                             MATRIX(scores, rows, CLASSES), MATRIX(hidden, rows, HIDDEN),
                             MATRIX(w2, CLASSES, HIDDEN)));
    for (int r = 0; r < rows; r++)
        for (int h = 0; h < HIDDEN; h++)
            grad_hidden[r][h] *= (float)(hidden[r][h] > 0);
    must(asz_linear_backward(&context, NULL, MATRIX(grad_w1, HIDDEN, INPUTS),
                             VECTOR(grad_b1, HIDDEN), MATRIX(grad_hidden, rows, HIDDEN),
                             MATRIX(points, rows, INPUTS), MATRIX(w1, HIDDEN, INPUTS)));

    for (int h = 0; h < HIDDEN; h++)
        descend(w1[h], grad_w1[h], INPUTS);
    for (int c = 0; c < CLASSES; c++)
        descend(w2[c], grad_w2[c], HIDDEN);
    descend(b1, grad_b1, HIDDEN);
    descend(b2, grad_b2, CLASSES);
}

int main(void) {
    for (int h = 0; h < HIDDEN; h++) {
        for (int i = 0; i < INPUTS; i++)
            w1[h][i] = uniform(-1, 1);
        for (int c = 0; c < CLASSES; c++)
            w2[c][h] = uniform(-0.2F, 0.2F);
    }

    int empty = 0;
    for (int step = 0; step < STEPS; step++) {
        const int rows = (int)fmaxf(uniform(-8, MOST_ROWS), 0);
        empty += rows == 0;
        draw_batch(rows);
        forward(rows);
        learn(rows);
    }

    int right = 0, seen = 0;
    for (; seen < 20 * MOST_ROWS; seen += MOST_ROWS) {
        draw_batch(MOST_ROWS);
        forward(MOST_ROWS);
        for (int r = 0; r < MOST_ROWS; r++)
            right += scores[r][labels[r]] == fmaxf(fmaxf(scores[r][0], scores[r][1]), scores[r][2]);
    }
    printf("after %d batches, %d of them empty: %d of %d new points right\n", STEPS, empty, right,
           seen);
    return right < seen * 97 / 100;
}
