#include <anysize/status.h>

const char *asz_status_string(asz_status status) {
    switch (status) {
    case ASZ_OK:
        return "ok";
    case ASZ_ERR_ARGUMENT:
        return "invalid argument";
    case ASZ_ERR_SHAPE:
        return "wrong shape";
    case ASZ_ERR_DTYPE:
        return "wrong dtype";
    case ASZ_ERR_OVERLAP:
        return "overlapping tensors";
    case ASZ_ERR_TOO_LARGE:
        return "too large for this machine";
    case ASZ_ERR_UNSUPPORTED:
        return "not in this build or processor";
    case ASZ_ERR_DEVICE:
        return "device error";
    }
    return "unknown status";
}

const char *asz_version(void) { return ASZ_VERSION; }
