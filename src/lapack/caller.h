/* What a Fortran caller expects: integers of its own width, and a call to xerbla for a bad argument. */
#pragma once

#include "api/options.h"
#include "lapack/host.h"

INLINE int64_t get_integer(const void *from, int bytes) {
    return bytes == 8 ? *(const int64_t *)from : *(const int32_t *)from;
}

INLINE void put_integer(void *to, int bytes, int64_t value) {
    if (bytes == 8)
        *(int64_t *)to = value;
    else
        *(int32_t *)to = (int32_t)value;
}

/* Reports one of tchol's negative results, and returns `info` for it. `routine` is in lower case. */
int report_failure(const char *routine, int result, int bytes);

/* One call under a Fortran or LAPACKE name. For its length, the thread's options say so. */
typedef struct {
    lapack_caller caller;
    int width; /* of its integers, in bytes */
    options *options;
    int refused; /* by a LAPACKE name: minus the number of the argument */
} visit;

INLINE void begin_visit(visit *v, const void *address, int width) {
    options *o = private_options();
    *v = (visit){{host_blas_threads, address}, width, o, 0};
    o->lapack_caller = &v->caller;
}

INLINE void end_visit(const visit *v, const char *routine, int result, void *info) {
    v->options->lapack_caller = NULL;
    put_integer(info, v->width, UNLIKELY(result < 0) ? report_failure(routine, result, v->width) : result);
}

/* The same for an argument that LAPACKE itself would have refused. */
int report_refusal(const char *routine, int result);

INLINE int end_c_visit(const visit *v, const char *routine, int result) {
    v->options->lapack_caller = NULL;
    if (UNLIKELY(v->refused || result == -1)) return report_refusal(routine, v->refused ? v->refused : result);
    if (UNLIKELY(result < 0)) report_failure(routine, result, v->width);
    return result;
}
