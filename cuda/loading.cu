#include "loading.cuh"

#include <dlfcn.h>

asz_status asz_load(const asz_call *call, const char *title, const char *file,
                    std::initializer_list<asz_symbol> symbols) {
    void *const library = dlopen(file, RTLD_LAZY | RTLD_LOCAL);
    if (!library)
        return REFUSE(call, ASZ_ERR_DEVICE, "%s cannot be loaded: %s", title, dlerror());
    for (const asz_symbol &symbol : symbols) {
        const void *const function = dlsym(library, symbol.name);
        if (!function)
            return REFUSE(call, ASZ_ERR_DEVICE, "%s is too old: %s has no %s", title, file,
                          symbol.name);
        memcpy(symbol.pointer, static_cast<const void *>(&function), sizeof function);
    }
    return ASZ_OK;
}
