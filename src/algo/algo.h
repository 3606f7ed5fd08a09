/* The algorithms, on the lower triangle of a view. Their arguments are already checked. */
#pragma once

#include "base/options.h"
#include "base/view.h"

/* A = L L', in place. */
int TYPED(potrf)(call *c, const view *a);
