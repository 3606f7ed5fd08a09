/* Going on without the GPU, from a matrix whose first columns are finished and whose others are as they came. */
#pragma once

#include "base/call.h"
#include "base/view.h"

int64_t TYPED(resume_bytes)(call *c, const view *a, int64_t finished);
/* Returns what potrf does. */
int TYPED(resume)(call *c, const view *a, int64_t finished, char *memory);
