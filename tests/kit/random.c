#include "kit/random.h"

#include <stdlib.h>

#include "kit/tensors.h"
#include "kit/test.h"

static uint64_t state;
static const uint8_t *food;
static size_t food_left;

void kit_feed(const uint8_t *bytes, size_t count) {
    food = bytes;
    food_left = count;
    kit_seed(0);
}

void kit_seed(uint64_t seed) { state = seed * UINT64_C(0x2545f4914f6cdd1d); }

/* SplitMix64. */
uint64_t kit_bits(void) {
    uint64_t z = state += UINT64_C(0x9e3779b97f4a7c15);
    if (food_left > 0) {
        food_left--;
        z ^= (uint64_t)*food++ << 56;
    }
    z = (z ^ (z >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    z = (z ^ (z >> 27)) * UINT64_C(0x94d049bb133111eb);
    return z ^ (z >> 31);
}

int64_t kit_between(int64_t least, int64_t most) {
    return least + (int64_t)(kit_bits() % (uint64_t)(most - least + 1));
}

bool kit_one_in(int n) { return kit_between(1, n) == 1; }

double kit_uniform(double low, double high) {
    return low + (high - low) * ((double)(kit_bits() >> 11) * 0x1p-53);
}

int64_t kit_size(int64_t most) {
    if (kit_one_in(40))
        return 0;
    if (kit_one_in(8))
        return 1;
    const int64_t near_power = (INT64_C(2) << kit_between(0, 9)) + kit_between(-1, 1);
    return near_power <= most && !kit_one_in(3) ? near_power : kit_between(1, most);
}

typedef struct {
    long first, count;
} seed_range;

static seed_range seeds_among(long count) {
    const char *only = getenv("ASZ_TEST_SEED"), *scale = getenv("ASZ_TEST_SCALE"),
               *sample = getenv("ASZ_TEST_SAMPLE");
    if (only)
        return (seed_range){strtol(only, NULL, 10), 1};
    const long taken = 1 + (long)((double)(count - 1) * (scale ? strtod(scale, NULL) : 1));
    if (!sample || taken >= count)
        return (seed_range){0, taken};
    const unsigned long starts = (unsigned long)(count - taken) + 1;
    return (seed_range){(long)(strtoul(sample, NULL, 10) % starts), taken};
}

void kit_generate(int count, void (*body)(void)) {
    if (food) {
        body();
        return;
    }
    const seed_range seeds = seeds_among(count);
    for (long seed = seeds.first; seed < seeds.first + seeds.count; seed++) {
        kit_seed((uint64_t)seed);
        kit_describe("ASZ_TEST_SEED=%ld", seed);
        body();
        kit_release();
    }
}

asz_dtype kit_any_float(void) {
    return (asz_dtype)KIT_PICK(ASZ_F32, ASZ_F32, ASZ_F32, ASZ_F32, ASZ_F64, ASZ_F16, ASZ_BF16);
}
