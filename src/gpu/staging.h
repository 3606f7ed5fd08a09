/* Copies within the host, between the caller's matrix and pinned memory. */
#pragma once

#include "base/range.h"
#include "gpu/device.h"

/* Those runs of `from` go to `to`, the first of them at its start, on the team. With `lower`, only the entries on and
 * below the diagonal do, and those on it become real: cuBLAS's herk assumes that they are. */
void stage(int threads, char *to, int64_t to_pitch, const device_matrix *from, range runs, bool lower);
