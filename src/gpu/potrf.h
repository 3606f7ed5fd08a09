/* A = L L' on a CPU and a GPU together. */
#pragma once

#include "base/call.h"
#include "base/view.h"

/* For n > 0. It may decline, having written nothing, and then the CPU is to do it. If the GPU fails midway, it finishes
 * on the CPU itself. Its only error is TCHOL_ERR_DEVICE, for a GPU that was demanded and is missing. */
int TYPED(hybrid_potrf)(call *c, const view *a, bool *declined);
