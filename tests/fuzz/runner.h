#ifndef TESTS_FUZZ_RUNNER_H
#define TESTS_FUZZ_RUNNER_H

extern long fuzz_accepted, fuzz_refused;

/* From here on the kit's draws come from the input's bytes for damage. */
void fuzz_begin_damage(void);

#endif
