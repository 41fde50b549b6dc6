/* The driver and cuBLAS are loaded when a GPU is opened, so that a program starts without them.
 * A list of functions, LIST(X), gives a struct of pointers by LIST(POINTER_TO), and the symbols
 * that fill that struct in by LIST(SYMBOL_OF). */
#ifndef ASZ_CUDA_LOADING_CUH
#define ASZ_CUDA_LOADING_CUH

#include <initializer_list>

#include "core.cuh"

struct asz_symbol {
    const char *name;
    void *pointer; /* to the function pointer */
};

/* Many of the names are macros for a later version, such as cublasCreate_v2. */
#define QUOTED(name) #name
#define EXPANDED_AND_QUOTED(name) QUOTED(name)

/* NOLINTBEGIN(bugprone-macro-parentheses): these arguments are names. */
#define POINTER_TO(name) decltype(&::name) name;
#define SYMBOL_OF(name) {QUOTED(name), static_cast<void *>(&(name))},
/* NOLINTEND(bugprone-macro-parentheses) */

/* The library stays loaded, since neither can be unloaded safely. `title` is for the refusal. */
asz_status asz_load(const asz_call *call, const char *title, const char *file,
                    std::initializer_list<asz_symbol> symbols);

#endif
