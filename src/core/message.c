/* Error messages, formatted without stdio. */
#include <stdarg.h>

#include "core/arith.h"
#include "core/call.h"

/* Text past `end` is dropped. */
typedef struct {
    char *next, *end;
} writer;

static void put_char(writer *out, char c) {
    if (out->next < out->end)
        *out->next++ = c;
}

static void put_text(writer *out, const char *text) {
    while (*text)
        put_char(out, *text++);
}

static void put_number(writer *out, int64_t number) {
    char digits[20];
    int count = 0;
    uint64_t rest = magnitude(number);
    do {
        digits[count++] = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest);
    if (number < 0)
        put_char(out, '-');
    while (count)
        put_char(out, digits[--count]);
}

static void put_shape(writer *out, const asz_tensor *t) {
    put_char(out, '[');
    for (int d = 0; d < t->ndim; d++) {
        if (d)
            put_char(out, ',');
        put_number(out, t->shape[d]);
    }
    put_char(out, ']');
}

void asz_explain(const asz_call *call, asz_status status, const char *format, ...) {
    asz_error *error = call->context->error;
    if (!error)
        return;
    writer out = {error->message, error->message + sizeof error->message - 1};
    put_text(&out, call->name);
    put_text(&out, ": ");

    va_list arguments;
    va_start(arguments, format);
    for (; *format; format++) {
        if (*format != '%') {
            put_char(&out, *format);
        } else if (*++format == 's') {
            put_text(&out, va_arg(arguments, const char *));
        } else if (*format == 'p') {
            put_shape(&out, va_arg(arguments, const void *));
        } else if (*format == 'd') {
            put_number(&out, va_arg(arguments, int));
        } else {
            put_number(&out, va_arg(arguments, int64_t));
            format++;
        }
    }
    va_end(arguments);
    *out.next = '\0';
    error->status = status;
}
