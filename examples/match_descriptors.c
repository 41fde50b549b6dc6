/* Matches two sets of descriptors by mutual nearest neighbours. The second set has half of the
 * first, shuffled and with noise, among as many strangers. */
#include <stdio.h>

#include "example.h"

enum { COUNT = 600, SHARED = COUNT / 2, LENGTH = 64 };

static float first[COUNT][LENGTH], second[COUNT][LENGTH];

static int partner_of(int i) { return (7 * i + 3) % COUNT; }

int main(void) {
    for (int i = 0; i < COUNT; i++) {
        for (int k = 0; k < LENGTH; k++) {
            first[i][k] = uniform(0, 1);
            second[partner_of(i)][k] =
                i < SHARED ? first[i][k] + uniform(-0.2F, 0.2F) : uniform(0, 1);
        }
    }

    /* Two neighbours one way, for the ratio test, and one the other way. */
    static float there[COUNT][2], back[COUNT];
    static int64_t there_index[COUNT][2], back_index[COUNT];
    const asz_tensor a = ASZ_TENSOR(first, ASZ_F32, COUNT, LENGTH),
                     b = ASZ_TENSOR(second, ASZ_F32, COUNT, LENGTH);
    const asz_tensor outputs[] = {
        ASZ_TENSOR(there, ASZ_F32, COUNT, 2),
        ASZ_TENSOR(there_index, ASZ_I64, COUNT, 2),
        ASZ_TENSOR(back, ASZ_F32, COUNT, 1),
        ASZ_TENSOR(back_index, ASZ_I64, COUNT, 1),
    };
    must(asz_knn(&context, &outputs[0], &outputs[1], &a, &b, NULL));
    must(asz_knn(&context, &outputs[2], &outputs[3], &b, &a, NULL));

    int matches = 0, right = 0;
    for (int i = 0; i < COUNT; i++) {
        const int64_t j = there_index[i][0];
        if (back_index[j] == i && there[i][0] < 0.7F * there[i][1]) {
            matches++;
            right += i < SHARED && j == partner_of(i);
        }
    }
    printf("%d mutual matches, %d of them right, out of %d true pairs\n", matches, right, SHARED);
    return matches != SHARED || right != SHARED;
}
