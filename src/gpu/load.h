/* Finding libtchol_cuda. */
#pragma once

#include "gpu/device.h"

/* NULL if it cannot be loaded, or is of another version. */
const device_api *load_device(void);
