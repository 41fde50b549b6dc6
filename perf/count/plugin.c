/* A plugin for qemu 6 to 8. It counts the runs of each translated block, and at the end logs a line
 * for each: its address, its instructions and its runs. Debian ships no header for the interface.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

typedef uint64_t plugin_id;
struct translation;

void qemu_plugin_register_vcpu_tb_trans_cb(plugin_id id,
                                           void (*call)(plugin_id, struct translation *));
void qemu_plugin_register_vcpu_tb_exec_cb(struct translation *block, void (*call)(unsigned, void *),
                                          int flags, void *argument);
void qemu_plugin_register_atexit_cb(plugin_id id, void (*call)(plugin_id, void *), void *argument);
size_t qemu_plugin_tb_n_insns(const struct translation *block);
uint64_t qemu_plugin_tb_vaddr(const struct translation *block);
void qemu_plugin_outs(const char *text);

int qemu_plugin_version = 1;

typedef struct block {
    uint64_t address, instructions, runs;
    struct block *next;
} block;

static block *blocks;

static void count_run(unsigned processor, void *counted) {
    (void)processor;
    ((block *)counted)->runs++;
}

static void watch_block(plugin_id id, struct translation *translated) {
    (void)id;
    block *counted = malloc(sizeof *counted);
    if (!counted)
        abort();
    *counted =
        (block){qemu_plugin_tb_vaddr(translated), qemu_plugin_tb_n_insns(translated), 0, blocks};
    blocks = counted;
    qemu_plugin_register_vcpu_tb_exec_cb(translated, count_run, 0, counted);
}

static void log_blocks(plugin_id id, void *unused) {
    (void)id, (void)unused;
    for (const block *b = blocks; b; b = b->next) {
        char line[64];
        (void)snprintf(line, sizeof line, "%" PRIu64 " %" PRIu64 " %" PRIu64 "\n", b->address,
                       b->instructions, b->runs);
        qemu_plugin_outs(line);
    }
}

int qemu_plugin_install(plugin_id id, const void *about_qemu, int argc, char **argv) {
    (void)about_qemu, (void)argc, (void)argv;
    qemu_plugin_register_vcpu_tb_trans_cb(id, watch_block);
    qemu_plugin_register_atexit_cb(id, log_blocks, NULL);
    return 0;
}
