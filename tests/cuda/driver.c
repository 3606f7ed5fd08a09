/* The stand-in's faults and contexts, and the few functions of CUDA's driver that tchol and its tests call. */
#include "card.h"

#include <cuda.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

stand_in_state stand_in = STAND_IN_DEFAULTS;

static context primary[DEVICES] = {{0}, {1}};
static _Thread_local context *current;
static _Thread_local int chosen_device;

bool begin_call(void) {
    if (stand_in.temper == SHUFFLED) run_a_little();
    const bool fails = ++stand_in.calls == stand_in.failing_call;
    if (fails && stand_in.sticky) {
        stand_in.broken = true;
        abandon_everything();
    }
    return !fails && !stand_in.broken;
}

void refuse(const char *reason) {
    stand_in.refusals++;
    if (!stand_in.quiet) fprintf(stderr, "CUDA stand-in: refused, since %s\n", reason);
}

bool has_defect(const char *name) {
    const char *defect = getenv("STAND_IN_DEFECT");
    return defect && strcmp(defect, name) == 0;
}

int current_device(void) { return current ? current->device : chosen_device; }

context *current_context(void) {
    if (!current) current = &primary[chosen_device];
    return current;
}

void bind_primary_context(int device) {
    chosen_device = device;
    current = &primary[device];
}

CUresult cuCtxGetCurrent(CUcontext *found) {
    *found = current;
    return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext wanted) {
    current = wanted;
    return CUDA_SUCCESS;
}

CUresult cuCtxCreate_v2(CUcontext *created, UNUSED unsigned flags, CUdevice device) {
    *created = current = malloc(sizeof *current);
    current->device = device;
    return CUDA_SUCCESS;
}

CUresult cuCtxDestroy(CUcontext doomed) {
    if (current == doomed) current = NULL;
    free(doomed);
    return CUDA_SUCCESS;
}

CUresult cuPointerGetAttribute(void *value, CUpointer_attribute attribute, CUdeviceptr pointer) {
    if (!begin_call()) return CUDA_ERROR_LAUNCH_FAILED;
    const region *r = region_holding((const void *)pointer, 1); /* NOLINT(performance-no-int-to-ptr) */
    if (breaks(r && attribute == CU_POINTER_ATTRIBUTE_BUFFER_ID, "only CUDA's own memory has a buffer ID"))
        return CUDA_ERROR_INVALID_VALUE;
    memcpy(value, &r->id, sizeof r->id);
    return CUDA_SUCCESS;
}
