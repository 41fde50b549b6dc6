#include "resize/calls.h"

#include "kit/random.h"
#include "kit/test.h"
#include "oracle/resize.h"

asz_status call_resize(const asz_context *ctx, const void *arguments, int variant) {
    const resizing *r = arguments;
    asz_resize_options options = r->options;
    options.scale = PLACED(options.scale);
    options.bias = PLACED(options.bias);
    options.letterbox = PLACED(options.letterbox);
    (void)variant;
    return CALLING(asz_resize)(ctx, PLACED(&r->out), PLACED(&r->input), &options);
}

void check_resize(const resizing *r, const oracle_answer *answer) {
    const asz_resize_options *o = &r->options;
    kit_describe_more("\n  filter %d, alignment %d, antialias %d", o->filter, o->alignment,
                      o->antialias);
    kit_describe_tensor("out", &r->out);
    kit_describe_tensor("input", &r->input);
    kit_describe_tensor("scale", o->scale);
    kit_describe_tensor("bias", o->bias);
    kit_describe_tensor("letterbox", o->letterbox);
    if (!answer) {
        oracle_answer *computed = kit_blank_answer(&r->out);
        oracle_resize(computed, &r->out, &r->input, o, false);
        answer = computed;
    }
    kit_check(&(kit_case){call_resize, r, 1, {{.view = &r->out, .answer = answer}}});
}

asz_resize_options any_resize_options(void) {
    asz_resize_options options = {.filter = (asz_filter)kit_between(0, ASZ_FILTER_AREA)};
    options.antialias = options.filter != ASZ_FILTER_NEAREST && kit_one_in(2);
    if (!options.antialias && options.filter != ASZ_FILTER_AREA)
        options.alignment = (asz_alignment)kit_between(0, ASZ_ALIGN_ORIGIN);
    return options;
}
