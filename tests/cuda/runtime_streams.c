/* The stand-in's libcudart: streams and events. */
#include "runtime.h"

#include <stdlib.h>

struct CUevent_st {
    const context *owner;
    bool timed;
    point recorded;
};

static bool is_no_stream(cudaStream_t s) { return breaks(stream_context(s), "the stream is not alive"); }

cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest) {
    *least = 0;
    *greatest = -5;
    return end_call();
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *created, unsigned flags, UNUSED int priority) {
    if (!begin_call()) return faulted();
    if (breaks(flags == cudaStreamNonBlocking, "the stand-in has no blocking streams")) return invalid();
    *created = stream_create();
    return *created ? cudaSuccess : with_status(cudaErrorMemoryAllocation);
}

cudaError_t cudaStreamDestroy(cudaStream_t s) {
    if (is_no_stream(s)) return bad_handle();
    stream_destroy(s);
    return end_call();
}

cudaError_t cudaStreamSynchronize(cudaStream_t s) {
    if (!begin_call()) return faulted();
    if (is_no_stream(s)) return bad_handle();
    run_until(stream_end(s));
    return cudaSuccess;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t s, cudaEvent_t event, unsigned flags) {
    if (!begin_call()) return faulted();
    if (is_no_stream(s) || breaks(event && flags == 0, "a wait needs an event, and no flags")) return bad_handle();
    if (++stand_in.waits != stand_in.dropped_wait) stream_add_wait(s, event->recorded);
    return cudaSuccess;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *created, unsigned flags) {
    if (!begin_call()) return faulted();
    *created = malloc(sizeof **created);
    **created = (struct CUevent_st){current_context(), !(flags & cudaEventDisableTiming), {0}};
    stand_in.objects++;
    return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
    if (breaks(event, "there is no event to destroy")) return bad_handle();
    free(event);
    stand_in.objects--;
    return end_call();
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t s) {
    if (!begin_call()) return faulted();
    if (breaks(event && event->owner == stream_context(s), "an event and its stream must be of one context"))
        return bad_handle();
    event->recorded = stream_end(s);
    return cudaSuccess;
}

/* A host that keeps asking is waiting, so now and then the work gets done. */
cudaError_t cudaEventQuery(cudaEvent_t event) {
    if (!begin_call()) return faulted();
    if (random_below(8) == 0) run_until(event->recorded);
    return has_happened(event->recorded) ? cudaSuccess : cudaErrorNotReady;
}

static bool has_time(cudaEvent_t event) {
    return event && event->timed && event->recorded.stream && has_happened(event->recorded);
}

/* It has no clock, and says that no time passed. */
cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t from, cudaEvent_t to) {
    if (!begin_call()) return faulted();
    if (breaks(has_time(from) && has_time(to), "both events must be timed, recorded and past")) return bad_handle();
    *milliseconds = 0;
    return cudaSuccess;
}
