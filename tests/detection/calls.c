#include "detection/calls.h"

#include "kit/test.h"
#include "oracle/detection.h"

asz_status call_attention(const asz_context *ctx, const void *arguments, int variant) {
    const attending *a = arguments;
    (void)variant;
    if (a->backward)
        return CALLING(asz_deformable_attention_backward)(
            ctx, PLACED(a->grad_value), PLACED(a->grad_locations), PLACED(a->grad_weights),
            PLACED(&a->out), PLACED(&a->value), PLACED(&a->locations), PLACED(&a->weights),
            a->levels, a->level_count);
    return CALLING(asz_deformable_attention)(ctx, PLACED(&a->out), PLACED(&a->value),
                                             PLACED(&a->locations), PLACED(&a->weights), a->levels,
                                             a->level_count);
}

void check_attention(const attending *a, const oracle_answer *answer) {
    for (int l = 0; l < a->level_count; l++)
        kit_describe_more("\n  level %lld x %lld, %lld points", (long long)a->levels[l].height,
                          (long long)a->levels[l].width, (long long)a->levels[l].points);
    kit_describe_tensor(a->backward ? "grad_out" : "out", &a->out);
    kit_describe_tensor("value", &a->value);
    kit_describe_tensor("locations", &a->locations);
    kit_describe_tensor("weights", &a->weights);
    kit_describe_tensor("grad_value", a->grad_value);
    const oracle_attention_answers wanted = {
        kit_blank_answer(a->backward || answer ? NULL : &a->out), kit_blank_answer(a->grad_value),
        kit_blank_answer(a->grad_locations), kit_blank_answer(a->grad_weights)};
    oracle_attention(wanted, a->backward ? &a->out : NULL, &a->value, &a->locations, &a->weights,
                     a->levels, a->level_count);
    if (a->backward)
        kit_check(&(kit_case){call_attention,
                              a,
                              1,
                              {{a->grad_value, wanted.grad_value, .varies = true},
                               {a->grad_locations, wanted.grad_locations},
                               {a->grad_weights, wanted.grad_weights}}});
    else
        kit_check(&(kit_case){call_attention, a, 1, {{&a->out, answer ? answer : wanted.out}}});
}

asz_status call_roi_align(const asz_context *ctx, const void *arguments, int variant) {
    const aligning *a = arguments;
    const asz_tensor *bins = PLACED(&a->bins), *image = PLACED(&a->image),
                     *boxes = PLACED(&a->boxes), *images = PLACED(a->images);
    (void)variant;
    return a->backward
               ? CALLING(asz_roi_align_backward)(ctx, image, bins, boxes, images, &a->options)
               : CALLING(asz_roi_align)(ctx, bins, image, boxes, images, &a->options);
}

void check_roi_align(const aligning *a, const oracle_answer *answer) {
    const asz_tensor *output = a->backward ? &a->image : &a->bins;
    kit_describe_more("\n  %s, scale %g, %d samples, unaligned %d",
                      a->backward ? "backward" : "forward", a->options.scale,
                      (int)a->options.samples, a->options.unaligned);
    kit_describe_tensor("bins", &a->bins);
    kit_describe_tensor("image", &a->image);
    kit_describe_tensor("boxes", &a->boxes);
    kit_describe_tensor("images", a->images);
    if (!answer) {
        oracle_answer *computed = kit_blank_answer(output);
        oracle_roi_align(computed, a->backward, &a->bins, &a->image, &a->boxes, a->images,
                         &a->options);
        answer = computed;
    }
    kit_check(&(kit_case){call_roi_align, a, 1, {{output, answer, .varies = a->backward}}});
}
