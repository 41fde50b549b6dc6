/* Keeps the detections above a score, refines just those boxes with a Linear layer, and puts them
 * back. A frame in which none is kept needs no code of its own. */
#include <math.h>
#include <stdio.h>

#include "example.h"

enum { DETECTIONS = 100, BOX = 4 };

static float boxes[DETECTIONS][BOX], scores[DETECTIONS];

/* Returns how many were kept. */
static int64_t refine(float threshold) {
    /* This layer widens a box by a tenth about its centre. */
    static const float weights[BOX][BOX] = {
        {1.05F, 0, -0.05F, 0}, {0, 1.05F, 0, -0.05F}, {-0.05F, 0, 1.05F, 0}, {0, -0.05F, 0, 1.05F}};
    static float kept[DETECTIONS][BOX], refined[DETECTIONS][BOX];
    bool confident[DETECTIONS];
    for (int i = 0; i < DETECTIONS; i++)
        confident[i] = scores[i] > threshold;

    const asz_tensor all = ASZ_TENSOR(boxes, ASZ_F32, DETECTIONS, BOX),
                     room = ASZ_TENSOR(kept, ASZ_F32, DETECTIONS, BOX);
    const asz_tensor mask = ASZ_TENSOR(confident, ASZ_BOOL, DETECTIONS, 1),
                     weight = ASZ_TENSOR(weights, ASZ_F32, BOX, BOX);
    int64_t elements;
    must(asz_masked_select(&context, &room, &elements, &all, &mask));

    const asz_tensor x = asz_slice(&room, 0, 0, elements / BOX, 1),
                     out = ASZ_TENSOR(refined, ASZ_F32, elements / BOX, BOX);
    must(asz_linear(&context, &out, &x, &weight, NULL, NULL));
    must(asz_masked_scatter(&context, &all, NULL, &mask, &out));
    return elements / BOX;
}

int main(void) {
    static const float thresholds[] = {0.7F, 2};
    bool right = true;
    for (int frame = 0; frame < 2; frame++) {
        for (int i = 0; i < DETECTIONS; i++) {
            scores[i] = uniform(0, 1);
            for (int axis = 0; axis < 2; axis++)
                boxes[i][axis + 2] = (boxes[i][axis] = uniform(0, 100)) + 20;
        }
        const int64_t kept = refine(thresholds[frame]);
        printf("above %g: %d of %d boxes refined\n", (double)thresholds[frame], (int)kept,
               DETECTIONS);
        for (int i = 0; i < DETECTIONS; i++)
            right = right && fabsf(boxes[i][2] - boxes[i][0] -
                                   (scores[i] > thresholds[frame] ? 22.0F : 20.0F)) < 1e-3F;
    }
    return !right;
}
