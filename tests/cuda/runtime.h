/* What the parts of the stand-in's libcudart share. */
#pragma once

#include "card.h"

/* Keeps an error for cudaGetLastError, and returns it. */
cudaError_t with_status(cudaError_t status);

INLINE cudaError_t faulted(void) { return with_status(cudaErrorLaunchFailure); }
INLINE cudaError_t invalid(void) { return with_status(cudaErrorInvalidValue); }
INLINE cudaError_t bad_handle(void) { return with_status(cudaErrorInvalidResourceHandle); }

/* For a call that gives something back, which it does even so. */
INLINE cudaError_t end_call(void) { return begin_call() ? cudaSuccess : faulted(); }
