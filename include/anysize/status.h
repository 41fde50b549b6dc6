/* How calls report failure. */
#ifndef ANYSIZE_STATUS_H
#define ANYSIZE_STATUS_H

#include <anysize/attributes.h>

#ifdef __cplusplus
extern "C" {
#endif

#define ASZ_VERSION "0.2.0"

/* What an operator returns. */
typedef enum ASZ_ENUM asz_status {
    ASZ_OK,
    ASZ_ERR_ARGUMENT,    /* a NULL, a misaligned pointer, an invalid view, a bad option */
    ASZ_ERR_SHAPE,       /* a wrong rank, or sizes that do not fit together */
    ASZ_ERR_DTYPE,       /* a dtype, or a pair of them, that the operator does not take */
    ASZ_ERR_OVERLAP,     /* an output overlaps itself or another tensor of the call */
    ASZ_ERR_TOO_LARGE,   /* a count or a byte offset does not fit this machine */
    ASZ_ERR_UNSUPPORTED, /* valid, but left out of this build or this processor */
    ASZ_ERR_DEVICE       /* a tensor is not on the context's device, or the device failed */
} asz_status;

/* Filled by a refused call, untouched by a successful one. This struct never grows. */
typedef struct asz_error {
    asz_status status;
    char message[160]; /* "grid_sample: out has shape [1,3,4,4] but must have [1,3,4,5]" */
} asz_error;

/* A few static words for any value, never NULL. */
ASZ_API const char *asz_status_string(asz_status status);

/* The ASZ_VERSION of the library that was linked. */
ASZ_API const char *asz_version(void);

#ifdef __cplusplus
}
#endif

#endif
