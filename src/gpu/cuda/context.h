/* What only CUDA's driver can tell or do: the runtime sees neither a caller's own context nor where an allocation ends.
 */
#pragma once

#include "base/common.h"

/* False if there is no driver. Call it before the others. */
bool driver_load(void);

/* Makes the device's primary context current. context_leave follows even if this fails, and restores the caller's. */
bool context_enter(int device);
void context_leave(void);

/* True if all of that lies in one pinned allocation or registration. CUDA refuses a copy that spans two. */
bool is_pinned(const void *host, int64_t bytes);
