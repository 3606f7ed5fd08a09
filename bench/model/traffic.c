/* The linker gives the library these tables of kernels in place of its own. They count, and pass each call on. */
#include "model.h"

#include "kernel/kernels.h"

#define WATCHED(set)                                                                                                   \
    extern const kernels real_##set __asm__("__real_d_" #set);                                                         \
    kernels watched_##set __asm__("__wrap_d_" #set)

WATCHED(portable);
#if defined(HAS_AVX512)
WATCHED(avx512);
#endif
#if defined(HAS_AVX2)
WATCHED(avx2);
#elif defined(HAS_NEON)
WATCHED(neon);
#endif

enum { READ = 1, READ_AND_WRITTEN, REMEMBERED = 64 };

int64_t traffic_bytes;
static kernels given;
static const scalar *visited[REMEMBERED];
static int visits;

void traffic_begin_task(void) { visits = 0; }

static void count(const view *a, bool is_triangle, int passes) {
    for (int i = 0; i < visits; i++)
        if (visited[i] == a->data) return;
    if (visits < REMEMBERED) visited[visits++] = a->data;
    traffic_bytes += (is_triangle ? triangle(a->rows) : a->rows * a->cols) * passes * (int64_t)sizeof(scalar);
}

static int64_t potrf(const view *a, const message *out) {
    count(a, true, READ_AND_WRITTEN);
    return given.potrf(a, out);
}

static void trsm(const view *a, const message *t, const message *out) {
    count(a, false, READ_AND_WRITTEN);
    given.trsm(a, t, out);
}

static void syrk(const view *c, const message *a, update_mode mode) {
    count(c, true, READ_AND_WRITTEN);
    given.syrk(c, a, mode);
}

static void gemm(const view *c, const message *a, const message *b, update_mode mode) {
    count(c, false, READ_AND_WRITTEN);
    given.gemm(c, a, b, mode);
}

static void pack(const view *a, const message *out) {
    count(a, out->shape != FULL, READ);
    given.pack(a, out);
}

static void gemv(const view *a, shape part, real sign, bool backward, const view *x, const view *y) {
    traffic_begin_task();
    count(a, part != FULL, READ);
    given.gemv(a, part, sign, backward, x, y);
}

static void trsv(const view *t, shape part, diagonal_kind diagonal, const view *x) {
    traffic_begin_task();
    count(t, true, READ);
    given.trsv(t, part, diagonal, x);
}

static int64_t reflect(const view *l, bool diagonal, const message *x, const reflection *how) {
    count(l, diagonal, how->writes ? READ_AND_WRITTEN : READ);
    return given.reflect(l, diagonal, x, how);
}

static void rotate(const view *l, range rows, const rotations *by) {
    traffic_bytes += (triangle(rows.end) - triangle(rows.first)) * READ_AND_WRITTEN * (int64_t)sizeof(scalar);
    given.rotate(l, rows, by);
}

static bool squares_are_finite(const view *a, shape part, range runs) {
    for (int64_t run = runs.first; run < runs.end; run++)
        traffic_bytes += length_of(run_part(a, part, run)) * (int64_t)sizeof(scalar);
    return given.squares_are_finite(a, part, runs);
}

void traffic_watch(void) {
    watched_portable = real_portable;
#if defined(HAS_AVX512)
    watched_avx512 = real_avx512;
#endif
#if defined(HAS_AVX2)
    watched_avx2 = real_avx2;
#elif defined(HAS_NEON)
    watched_neon = real_neon;
#endif
    if (tchol_get_kernels() == TCHOL_KERNELS_OPENBLAS) tchol_set_kernels(TCHOL_KERNELS_PORTABLE);
    kernels *set = &watched_portable;
#if defined(HAS_AVX512)
    if (tchol_get_kernels() == TCHOL_KERNELS_AVX512) set = &watched_avx512;
#endif
#if defined(HAS_AVX2)
    if (tchol_get_kernels() == TCHOL_KERNELS_AVX2) set = &watched_avx2;
#elif defined(HAS_NEON)
    if (tchol_get_kernels() == TCHOL_KERNELS_NEON) set = &watched_neon;
#endif
    given = *set;
    set->potrf = potrf;
    set->trsm = trsm;
    set->syrk = syrk;
    set->gemm = gemm;
    set->pack = pack;
    set->gemv = gemv;
    set->trsv = trsv;
    set->reflect = reflect;
    set->rotate = rotate;
    set->squares_are_finite = squares_are_finite;
}
