/* A = L L' on a CPU and a GPU together. */
#pragma once

#include "base/call.h"
#include "base/view.h"

/* For n > 0. With TCHOL_DEVICE_AUTO it may decline, having written nothing. */
int TYPED(hybrid_potrf)(call *c, const view *a, bool *declined);
