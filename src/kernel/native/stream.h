/* Loads and stores for the kernels that stream along runs of memory: as in svec.h, but with lanes in any fixed order.
 */
#pragma once

#include "kernel/native/svec.h"
#include "simd/unordered.h"

INLINE svec unzipped(svec x) {
#if IS_COMPLEX
    vec_unzip_unordered(x.part);
#endif
    return x;
}

INLINE svec zipped(svec x) {
#if IS_COMPLEX
    vec_zip_unordered(x.part);
#endif
    return x;
}

INLINE svec stream_load(const scalar *from) { return unzipped(svec_load_packed((const real *)from)); }
INLINE void stream_store(scalar *to, svec x) { svec_store_packed((real *)to, zipped(x)); }

INLINE svec stream_load_range(const scalar *from, int64_t low, int64_t high) {
    return unzipped(pairs_load_range(from, low, high));
}

INLINE void stream_store_range(scalar *to, int64_t low, int64_t high, svec x) {
    pairs_store_range(to, low, high, zipped(x));
}
