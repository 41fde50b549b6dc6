#include "kit/system.h"

#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include "kit/test.h"

size_t kit_page_size(void) { return (size_t)sysconf(_SC_PAGESIZE); }

/* Left to itself qemu never uses an address twice, and keeps gigabytes of tables for them. Asked
 * for one that is taken, it lets the kernel choose. */
char *kit_reserve(size_t bytes) {
    static char taken;
    char *pages = mmap(sizeof(char *) < 8 ? NULL : &taken, bytes, PROT_NONE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    REQUIRE(pages != MAP_FAILED || sizeof pages < 8, "cannot map %zu bytes", bytes);
    return pages == MAP_FAILED ? NULL : pages;
}

void kit_open(char *pages, size_t bytes) {
    CHECK(mprotect(pages, bytes, PROT_READ | PROT_WRITE) == 0);
}

void kit_unreserve(char *pages, size_t bytes) { munmap(pages, bytes); }

#ifdef KIT_SANITIZED /* Their own reports say more. */
void kit_report_crashes(const char *description, const char *const *path) {
    (void)description, (void)path;
}
#else
static const char *crash_description, *const *crash_path;

static void say(const char *text) {
    if (write(STDERR_FILENO, text, strlen(text)) < 0)
        _exit(1);
}

/* A guard page was touched. The handler resets itself, so returning lets the fault kill us. */
static void on_crash(int signal_number) {
    (void)signal_number;
    say("crashed in ");
    say(crash_description);
    say("\n  on ");
    say(*crash_path);
    say("\n");
}

void kit_report_crashes(const char *description, const char *const *path) {
    crash_description = description;
    crash_path = path;
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = on_crash, .sa_flags = (int)SA_RESETHAND},
              NULL);
}
#endif

typedef struct {
    void (*body)(void *);
    void *argument;
} task;

static task pending;
static void enter(void) { pending.body(pending.argument); }

void kit_run_on_stack(void *stack, size_t bytes, void (*body)(void *), void *argument) {
    static ucontext_t caller, callee;
    pending = (task){body, argument};
    CHECK(getcontext(&callee) == 0);
    callee.uc_stack = (stack_t){.ss_sp = stack, .ss_size = bytes};
    callee.uc_link = &caller;
    makecontext(&callee, enter, 0);
    CHECK(swapcontext(&caller, &callee) == 0);
}

static void *run_task(void *argument) {
    const task *t = argument;
    t->body(t->argument);
    return NULL;
}

void kit_run_together(int count, void (*body)(void *), void *argument) {
    pthread_t helpers[8];
    task shared = {body, argument};
    CHECK(count <= COUNT_OF(helpers));
    int joined = 1;
    for (int i = 1; i < count; i++) {
        CHECK(pthread_create(&helpers[i], NULL, run_task, &shared) == 0);
#ifdef KIT_COVERAGE /* Its counters are not atomic. */
        pthread_join(helpers[joined++], NULL);
#endif
    }
    body(argument);
    while (joined < count)
        pthread_join(helpers[joined++], NULL);
}
