/* Aligns two scans of a surface by iterative closest points. The fixed scan goes into a tree, once.
 * The moving one is thinned to its farthest points, and each round pairs those with their nearest
 * neighbours, and takes a step of the rigid motion that brings the pairs together. */
#include <math.h>
#include <string.h>

#include "example.h"

enum { POINTS = 3000, KEPT = 200, ROUNDS = 60 };

static float fixed[POINTS][3], moving[POINTS][3], squares[POINTS];
static float kept[KEPT][3], distances[KEPT];
static int32_t chosen[KEPT], nearest[KEPT];
static _Alignas(8) uint8_t memory[64 * 1024];

static void cross(float out[3], const float a[3], const float b[3]) {
    for (int i = 0; i < 3; i++)
        out[i] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
}

/* Turns about `turn`, by its length in radians if that is small, and then shifts. */
static void move(float (*points)[3], int count, const float turn[3], const float shift[3]) {
    const float gain = 4 / (4 + turn[0] * turn[0] + turn[1] * turn[1] + turn[2] * turn[2]);
    for (int p = 0; p < count; p++) {
        float once[3], twice[3];
        cross(once, turn, points[p]);
        cross(twice, turn, once);
        for (int i = 0; i < 3; i++)
            points[p][i] += gain * (once[i] + twice[i] / 2) + shift[i];
    }
}

/* Each pair pulls like a spring. The scans are about the origin, so the pulls' sum gives a shift,
 * and their torque a turn. Returns the mean distance. */
static float pull_together(void) {
    float turn[3] = {0}, shift[3] = {0}, inertia = 0, total = 0, pairs = 0;
    for (int p = 0; p < KEPT; p++) {
        if (nearest[p] < 0) /* It has no partner within the radius. */
            continue;
        float pull[3], torque[3];
        for (int i = 0; i < 3; i++)
            pull[i] = fixed[nearest[p]][i] - kept[p][i];
        cross(torque, kept[p], pull);
        for (int i = 0; i < 3; i++) {
            shift[i] += pull[i];
            turn[i] += torque[i];
            inertia += kept[p][i] * kept[p][i];
        }
        total += distances[p];
        pairs++;
    }
    for (int i = 0; i < 3; i++) {
        shift[i] /= pairs;
        turn[i] /= inertia;
    }
    move(kept, KEPT, turn, shift);
    return total / pairs;
}

int main(void) {
    for (int p = 0; p < POINTS; p++) {
        const float x = fixed[p][0] = uniform(-1, 1), y = fixed[p][1] = uniform(-0.7F, 0.7F);
        fixed[p][2] = 0.4F * sinf(4 * x) * cosf(3 * y);
    }
    memcpy(moving, fixed, sizeof moving);
    move(moving, POINTS, (float[]){0.1F, -0.05F, 0.15F}, (float[]){0.1F, 0.05F, -0.08F});

    const asz_tensor scan = ASZ_TENSOR(fixed, ASZ_F32, POINTS, 3),
                     tree = ASZ_TENSOR(memory, ASZ_U8, asz_tree_bytes(&scan));
    if (tree.shape[0] > (int64_t)sizeof memory)
        return 1;
    must(asz_tree_build(&context, &tree, &scan));

    const asz_tensor other = ASZ_TENSOR(moving, ASZ_F32, POINTS, 3),
                     picks = ASZ_TENSOR(chosen, ASZ_I32, KEPT),
                     gaps = ASZ_TENSOR(squares, ASZ_F32, POINTS);
    must(asz_farthest_points(&context, &picks, &gaps, &other, 0));
    for (int p = 0; p < KEPT; p++)
        memcpy(kept[p], moving[chosen[p]], sizeof kept[p]);

    const asz_tensor queries = ASZ_TENSOR(kept, ASZ_F32, KEPT, 3),
                     apart = ASZ_TENSOR(distances, ASZ_F32, KEPT, 1),
                     partners = ASZ_TENSOR(nearest, ASZ_I32, KEPT, 1);
    float first = 0, last = 0;
    for (int round = 0; round < ROUNDS; round++) {
        must(asz_tree_search(&context, &apart, &partners, NULL, &queries, &tree, 0.25, NULL));
        last = pull_together();
        first = round == 0 ? last : first;
    }
    printf("The scans were %.3f apart, and are now %.6f apart.\n", (double)first, (double)last);
    return !(last < 1e-4F && memcmp(nearest, chosen, sizeof nearest) == 0);
}
