#ifndef ASZ_ADAPTERS_FORK_H
#define ASZ_ADAPTERS_FORK_H

/* From now on, the child of a fork can use OpenMP. It may be called often, from any thread. */
void asz_survive_fork(void);

#endif
