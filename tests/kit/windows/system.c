#include "kit/system.h"

#include <float.h>
#include <stdio.h>
#include <windows.h>

#include "kit/test.h"

size_t kit_page_size(void) { return 4096; }

char *kit_reserve(size_t bytes) {
    char *pages = VirtualAlloc(NULL, bytes, MEM_RESERVE, PAGE_NOACCESS);
    REQUIRE(pages, "cannot map %zu bytes", bytes);
    return pages;
}

void kit_open(char *pages, size_t bytes) {
    CHECK(bytes == 0 || VirtualAlloc(pages, bytes, MEM_COMMIT, PAGE_READWRITE));
}

void kit_unreserve(char *pages, size_t bytes) {
    (void)bytes;
    VirtualFree(pages, 0, MEM_RELEASE);
}

static const char *crash_description, *const *crash_path;

static LONG WINAPI on_crash(EXCEPTION_POINTERS *exception) {
    (void)exception;
    (void)fprintf(stderr, "crashed in %s\n  on %s\n", crash_description, *crash_path);
    ExitProcess(1);
}

void kit_report_crashes(const char *description, const char *const *path) {
    if (!crash_description)
        SetUnhandledExceptionFilter(on_crash);
    crash_description = description;
    crash_path = path;
}

/* A callee may use the 32 bytes above its return address. */
__asm__(".text\n"
        ".globl kit_run_on_stack\n"
        "kit_run_on_stack:\n"
        "push %rbx\n"
        "mov %rsp, %rbx\n"
        "lea -32(%rcx, %rdx), %rsp\n"
        "mov %r9, %rcx\n"
        "call *%r8\n"
        "mov %rbx, %rsp\n"
        "pop %rbx\n"
        "ret");

typedef struct {
    void (*body)(void *);
    void *argument;
} task;

static DWORD WINAPI run_task(void *argument) {
    const task *t = argument;
    _fpreset(); /* MinGW's pow runs on the x87, and only the first thread starts at its full
                   precision. */
    t->body(t->argument);
    return 0;
}

void kit_run_together(int count, void (*body)(void *), void *argument) {
    HANDLE helpers[8];
    task shared = {body, argument};
    CHECK(count <= COUNT_OF(helpers));
    for (int i = 1; i < count; i++) {
        helpers[i] = CreateThread(NULL, 0, run_task, &shared, 0, NULL);
        CHECK(helpers[i]);
    }
    body(argument);
    for (int i = 1; i < count; i++) {
        WaitForSingleObject(helpers[i], INFINITE);
        CloseHandle(helpers[i]);
    }
}
