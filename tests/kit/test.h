/* TEST(suite, name) { ... REQUIRE(condition, "format", ...); } runs under Criterion, and under the
 * plain runner that emulators and boards need. */
#ifndef KIT_TEST_H
#define KIT_TEST_H

#include <anysize/anysize.h>

#include "core/compiler.h"

#ifdef KIT_PLAIN_RUNNER
typedef struct kit_test {
    const char *name;
    void (*body)(void);
    struct kit_test *next;
} kit_test;

void kit_register(kit_test *test);

#define TEST(suite, name)                                                      \
    static void suite##_##name(void);                                          \
    __attribute__((constructor)) static void register_##suite##_##name(void) { \
        static kit_test test = {#suite "/" #name, suite##_##name, NULL};       \
        kit_register(&test);                                                   \
    }                                                                          \
    static void suite##_##name(void)
#else
#include <criterion/criterion.h>
#define TEST(suite, name) Test(suite, name)
#endif

/* Each runner defines these two. They end the test. */
_Noreturn void kit_end_failed(const char *report);
_Noreturn void kit_skip(const char *reason);

/* Skips the test in a build with dtypes=. */
void kit_need_all_dtypes(void);

/* Says what is being tried, for the report of a failure or a crash. */
PRINTF_LIKE(1, 2) void kit_describe(const char *format, ...);
PRINTF_LIKE(1, 2) void kit_describe_more(const char *format, ...);
void kit_describe_tensor(const char *name, const asz_tensor *t);
void kit_describe_path(const char *path);

PRINTF_LIKE(3, 4) _Noreturn void kit_fail(const char *file, int line, const char *format, ...);

#define REQUIRE(condition, ...)                        \
    do {                                               \
        if (!(condition))                              \
            kit_fail(__FILE__, __LINE__, __VA_ARGS__); \
    } while (0)

#define CHECK(condition) REQUIRE(condition, "%s", #condition)

/* A context whose error REFUSED looks at. */
const asz_context *kit_listening(void);
void kit_expect_refusal(const char *file, int line, asz_status got, asz_status wanted,
                        const char *words);

/* The call, made with kit_listening(), has this status and a message with these words, and has
 * changed no tensor that the kit made. */
#define REFUSED(call, status, words) \
    kit_expect_refusal(__FILE__, __LINE__, (kit_snapshot(), call), status, words)
void kit_snapshot(void);

#endif
