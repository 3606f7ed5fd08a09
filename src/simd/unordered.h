/* vec_unzip and vec_zip, for work that treats all lanes alike. The lanes may then come in any fixed order, which spares
 * AVX2 its slow shuffles across halves. */
#pragma once

#include "simd/simd.h"

INLINE void vec_unzip_unordered(vec v[2]) {
#if defined(ISA_avx2)
    const vec re = MM(shuffle)(v[0], v[1], IS_DOUBLE ? 0x0 : 0x88);
    v[1] = MM(shuffle)(v[0], v[1], IS_DOUBLE ? 0xf : 0xdd);
    v[0] = re;
#else
    vec_unzip(v);
#endif
}

INLINE void vec_zip_unordered(vec v[2]) {
#if defined(ISA_avx2)
    const vec low = MM(unpacklo)(v[0], v[1]);
    v[1] = MM(unpackhi)(v[0], v[1]);
    v[0] = low;
#else
    vec_zip(v);
#endif
}
