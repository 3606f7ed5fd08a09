/* The stand-in's libcudart: errors, and the card's attributes. */
#include "runtime.h"

#include <stdio.h>

static _Thread_local cudaError_t last_error;

cudaError_t with_status(cudaError_t status) {
    if (status != cudaSuccess) last_error = status;
    return status;
}

cudaError_t cudaGetLastError(void) {
    const cudaError_t status = last_error;
    last_error = cudaSuccess;
    return status;
}

const char *cudaGetErrorName(cudaError_t status) {
    switch (status) {
    case cudaErrorLaunchFailure: return "cudaErrorLaunchFailure";
    case cudaErrorMemoryAllocation: return "cudaErrorMemoryAllocation";
    case cudaErrorInvalidValue: return "cudaErrorInvalidValue";
    default: return "cudaErrorUnknown";
    }
}

static bool is_no_device(int device) { return breaks(device >= 0 && device < DEVICES, "there is no such device"); }

cudaError_t cudaGetDevice(int *device) {
    if (!begin_call()) return faulted();
    *device = current_device();
    return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
    if (!begin_call()) return faulted();
    if (is_no_device(device)) return with_status(cudaErrorInvalidDevice);
    bind_primary_context(device);
    return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *card, int device) {
    if (!begin_call()) return faulted();
    if (is_no_device(device)) return with_status(cudaErrorInvalidDevice);
    *card = (struct cudaDeviceProp){.major = 9, .multiProcessorCount = 132, .memoryBusWidth = 5120};
    snprintf(card->name, sizeof card->name, "stand-in %d", device);
    return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr which, int device) {
    if (!begin_call()) return faulted();
    if (is_no_device(device)) return with_status(cudaErrorInvalidDevice);
    switch (which) {
    case cudaDevAttrClockRate: *value = stand_in.kilohertz; break;
    case cudaDevAttrMemoryClockRate: *value = 2619000; break;
    case cudaDevAttrSingleToDoublePrecisionPerfRatio: *value = 2; break;
    default: refuse("the stand-in lacks that attribute"); return invalid();
    }
    return cudaSuccess;
}

/* An address that sysfs does not have. */
cudaError_t cudaDeviceGetPCIBusId(char *text, int length, int device) {
    if (!begin_call()) return faulted();
    snprintf(text, length, "FFFF:FF:%02X.0", device);
    return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize(void) {
    run_everything();
    return end_call();
}
