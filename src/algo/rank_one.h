#pragma once

#include "base/call.h"
#include "base/view.h"

/* L := the factor of L L' + sign x x', in the usual case. It returns false, with L as it was, if anything is not
 * finite, nearly singular or near the ends of the range, or if there is no memory. */
bool TYPED(try_rank_one)(call *c, const view *l, const view *x, real sign);
