/* What a failing test says. */

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "core/dtype.h"
#include "kit/system.h"
#include "kit/tensors.h"
#include "kit/test.h"

static char description[2048];
static const char *current_path = "";

static void append(const char *format, va_list arguments) {
    const size_t used = strlen(description);
    (void)vsnprintf(description + used, sizeof description - used, format, arguments);
}

void kit_describe(const char *format, ...) {
    kit_report_crashes(description, &current_path);
    description[0] = '\0';
    current_path = "";
    va_list arguments;
    va_start(arguments, format);
    append(format, arguments);
    va_end(arguments);
}

void kit_describe_more(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    append(format, arguments);
    va_end(arguments);
}

void kit_describe_tensor(const char *name, const asz_tensor *t) {
    if (!t)
        return;
    kit_describe_more("\n  %s %s, size/stride", name, dtype_name(t->dtype));
    for (int d = 0; d < t->ndim; d++)
        kit_describe_more(" %lld/%lld", (long long)t->shape[d], (long long)t->stride[d]);
}

void kit_describe_path(const char *path) { current_path = path; }

void kit_fail(const char *file, int line, const char *format, ...) {
    static char cause[512], report[4096];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    (void)snprintf(report, sizeof report, "%s:%d: %s\n  %s\n  %s", file, line, cause, current_path,
                   description);
    description[0] = '\0';
    kit_end_failed(report);
}

static asz_error last_error;

const asz_context *kit_listening(void) {
    static const asz_context context = {.error = &last_error};
    return &context;
}

void kit_snapshot(void) {
    last_error = (asz_error){0};
    kit_remember_all();
}

void kit_expect_refusal(const char *file, int line, asz_status got, asz_status wanted,
                        const char *words) {
    if (got != wanted || last_error.status != wanted || !strstr(last_error.message, words))
        kit_fail(file, line, "wanted \"%s\" with \"%s\", but got \"%s\" with \"%s\"",
                 asz_status_string(wanted), words, asz_status_string(got), last_error.message);
    if (!kit_all_unchanged())
        kit_fail(file, line, "the refused call wrote to a tensor");
}
