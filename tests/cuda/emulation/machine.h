/* What the parts of the emulation share. */
#ifndef EMULATION_MACHINE_H
#define EMULATION_MACHINE_H

#include "control.h"
#include "cuda_runtime.h"

namespace emulation {

/* For what is undefined on a real GPU. */
[[noreturn]] void fault(const char *what);

/* Whether this call is the one that emulated.failing_call names. */
bool fails_now();
cudaError_t failed(cudaError_t error);
int current_device(); /* and notes its use */

cudaError_t enqueue(cudaStream_t stream, std::function<void()> work);
void drain_all();

/* For a call that is not ordered by a stream: it fails, and spoils a capture, unless that is
 * relaxed. */
cudaError_t check_uncaptured();

/* Whether the bytes are within one allocation of the current device. */
bool is_on_device(const void *data, size_t bytes);
void set_device_memory_open(bool open);

} // namespace emulation

#endif
