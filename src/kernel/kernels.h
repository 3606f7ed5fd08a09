/* The kernel table: the operations on tiles, as each set supplies them. A' is the conjugate
 * transpose. Only the lower triangle of a diagonal tile is read or written. */
#pragma once

#include "base/storage.h"
#include "kernel/sets.h"

/* A packed copy of a tile, in the set's own format. It is how a tile travels between PEs, and how it
 * serves as an operand. A triangular one is square. Of two operands, at most one is LOWER. */
typedef struct {
    real *packed;
    int64_t rows, cols;
    shape shape;
    int64_t skew; /* of some rows of an UPPER one: how far right their diagonal has moved */
    char *cheap;  /* NULL, or a copy of the rows that syrk and gemm may multiply cheaply */
} message;

/* How `cheapen` judges rows. It passes those whose cheap products keep LAPACK's bound to within COVERAGE. */
typedef struct {
    bool pairs;       /* else only complex products are cheaper */
    bool unchecked;   /* TCHOL_MATH=fast: it passes all that are in range */
    real *allowances; /* NULL, or for each row: how much more of its squared norm may go into cheap products */
} cheap_rule;

enum { COVERAGE = 6 };

enum { VECTOR_CUT = 2048 / sizeof(scalar) };

/* What syrk and gemm do with the product. */
typedef enum { SUBTRACT, ADD, ASSIGN, ASSIGN_NEGATED } update_mode;

INLINE bool assigns(update_mode mode) { return mode == ASSIGN || mode == ASSIGN_NEGATED; }
INLINE real sign_of(update_mode mode) { return mode == ADD || mode == ASSIGN ? 1 : -1; }

/* A panel of pstrf. Each array runs on to a multiple of PANEL_ROWS rows, with a diagonal of -infinity. */
typedef struct {
    view columns;   /* column-major, with zeros from its last row to the end of that strip */
    real *diagonal; /* of the matrix, as the panel found it */
    real *removed;  /* from each of those by the panel's columns so far */
    real *left;     /* scratch */
} pivot_panel;

enum { PANEL_ROWS = 16, FOLDED_BYTES = (32 * 65 + 8 * 32) * 16 + CACHE_LINE };

/* The rotations of an update (sign 1) or downdate (-1) of rank 1. */
typedef struct {
    real *memory;
    real sign;
} rotations;

/* The root of the largest number. If a solve does not overflow at this scale, its terms are far from doing so at 1. */
#define SOLVE_SCALE ((real)(IS_DOUBLE ? 0x1p512 : 0x1p64))

enum { TINY_ORDER = IS_COMPLEX ? 10 : 12 }; /* past this, potrf is faster in vectors */

enum { TINY_RANK_ONE = 16 / PARTS }; /* up to this order, scalars are faster than strips */

/* One pass of an update (sign 1) or downdate (-1). A rehearsal does not write L. */
typedef struct {
    real *reflectors; /* of this column of tiles */
    real sign;
    bool writes;
} reflection;

enum { NARROW_FACTOR = IS_COMPLEX ? 4 : 8, NARROW_SOLVE = 8 }; /* the widest bands that go through scalar registers */

INLINE int64_t band_window(int64_t reach) { return 2 * (round_up(reach, NARROW_SOLVE) + NARROW_SOLVE); }

enum { NARROW_COLUMNS = 4 / PARTS }; /* that such a solve may take at once */

enum { BATCH_ORDER = IS_COMPLEX ? 12 : 24 };

/* The lower part of a tile of a block-cyclic matrix. Less `origin`, edges[run] is the first row that counts in a
 * column, or for a transposed tile the end of the columns that count in a row. They never decrease. */
typedef struct {
    const int64_t *edges;
    int64_t origin;
} staircase;

typedef struct {
    tchol_kernels id;

    /* How to cut a matrix when the caller names no Nt. */
    int64_t strip;     /* tiles whose sides are multiples of this need no padding */
    int64_t tile_step; /* and multiples of this fill every register block */
    int64_t max_tile;

    /* The size of a message: a multiple of CACHE_LINE, as its address must be. */
    int64_t (*packed_bytes)(int64_t rows, int64_t cols);

    /* Some rows of a message, which end a whole number of strips above its last. NULL in a set whose results depend
     * on how a tile is split by rows. */
    message (*rows_of)(const message *m, range rows);

    /* The four operations of the grid. potrf and trsm take A as it is stored, and also pack the result. */

    /* A = L L', in place. Returns 0, or the index from 1 of the first bad pivot. `out` is a divisor. */
    int64_t (*potrf)(const view *a, const message *out);
    /* A := A inv(T'), for a LOWER or UPPER divisor T */
    void (*trsm)(const view *a, const message *t, const message *out);
    /* C -= A A', or as `mode` says */
    void (*syrk)(const view *c, const message *a, update_mode mode);
    /* C -= A B', or as `mode` says */
    void (*gemm)(const view *c, const message *a, const message *b, update_mode mode);

    /* C -= A B', on and below a staircase: the syrk and gemm of several PEs in one */
    void (*gemm_lower)(const view *c, const message *a, const message *b, const staircase *steps);

    /* A = L L', for an order up to `tiny`. At an unusual pivot it returns false, with A untouched. */
    int64_t tiny;
    bool (*potrf_tiny)(const view *a);

    /* Packs out->shape of A, as an operand of syrk and gemm, or as a divisor for trsm and invert. */
    void (*pack)(const view *a, const message *out);
    void (*pack_divisor)(const view *a, diagonal_kind diagonal, const message *out);
    /* out = inv(L'), an UPPER operand, for a LOWER divisor L */
    void (*invert)(const message *l, const message *out);
    /* That part of A := that of a message. FULL is for the native sets alone. */
    void (*unpack)(const message *m, shape part, const view *a);

    /* On the contiguous columns of X and Y. Up to `few_vectors` of them, these beat packing the matrix.
     *
     * In a native set, trsv and trmv give the same bits whole as by tiles, if those are whole VECTOR_CUTs from the end
     * of the triangle at which its runs of memory are level. */
    int64_t few_vectors;
    /* Y += sign A X, for that part of A. trmv's sums go `backward`, and so do those of an UPPER trsv. */
    void (*gemv)(const view *a, shape part, real sign, bool backward, const view *x, const view *y);
    /* X := inv(T) X, for the LOWER or UPPER part */
    void (*trsv)(const view *t, shape part, diagonal_kind diagonal, const view *x);
    /* X := L X */
    void (*trmv)(const view *l, const view *x);

    /* The rest are the native sets' alone. */

    /* Updates column j of a panel with those to its left, and scales it: in those rows, which lie below
     * j and end with the panel or at a multiple of PANEL_ROWS. Returns the first with the most left on its diagonal. */
    int64_t (*pivot_column)(const pivot_panel *panel, int64_t j, real inverse, range rows);

    /* potrf up to order 64 in FOLDED_BYTES, with no message. Only in z, where a message would not fit the stack. */
    int64_t (*potrf_folded)(const view *a, real *scratch);

    /* trsv and trmv on the rows of a message Z = X^T: one vector to a lane. */
    void (*trsm_bundle)(const view *t, shape part, diagonal_kind diagonal, const message *z);
    void (*trmm_bundle)(const view *l, const message *z);

    /* potrf for a band up to NARROW_FACTOR, as it is stored. */
    int64_t (*pbtrf_narrow)(const storage *a);
    /* And for some columns of any band. It takes them in order, in tiles of up to `size` that end whole strips before
     * the last column. Between two, `recent` keeps the packed columns that the next will need. */
    int64_t (*pbtrf_columns)(const view *a, int64_t reach, range columns, int64_t size, real *recent);
    int64_t (*recent_bytes)(int64_t reach, int64_t size);
    /* B := inv(L) B, or inv(L') B if `backward`. The first is for a band up to NARROW_SOLVE, or a wider one in
     * row-major, where columns that are not contiguous need a band_window of scalars. The second is for one column, and
     * any other storage that has runs. */
    void (*tbsm_narrow)(const storage *l, bool backward, const view *b, scalar *window);
    void (*trsv_runs)(const storage *l, bool backward, scalar *x);

    /* Gives a FULL message its cheap copy, in cheap_bytes of memory, if any rows pass. NULL in a set that has no
     * cheaper products for this precision. The share is that of two such messages' product. */
    void (*cheapen)(message *m, const cheap_rule *rule, char *memory);
    int64_t (*cheap_bytes)(int64_t rows, int64_t cols);
    double (*cheap_share)(const message *a, const message *b);

    /* Rotates the rows X into a tile of L, as it is stored. A diagonal tile makes the reflectors, and returns 0 or
     * the index from 1 of a bad pivot; the tiles below it apply them. */
    int64_t (*reflect)(const view *l, bool diagonal, const message *x, const reflection *how);
    int64_t (*reflector_bytes)(int64_t cols, int64_t rank);
    /* False if the sum of the squares of the FULL or LOWER part of those runs is NaN or overflows. */
    bool (*squares_are_finite)(const view *a, shape part, range runs);

    /* A change of rank 1, given p = inv(L) x SOLVE_SCALE from a solve that skipped no zero. make_rotations returns
     * false, and nothing may be rotated, unless the result is sure to be a finite factor. `rows` ends a whole number of
     * strips above the last. */
    int64_t (*rotation_bytes)(int64_t n);
    bool (*make_rotations)(const view *l, const view *x, const scalar *p, const rotations *out);
    void (*rotate)(const view *l, range rows, const rotations *by);
    /* The solve and those two, up to order TINY_RANK_ONE. */
    bool (*rank_one_tiny)(const view *l, const view *x, real sign);

    /* to := from, for the FULL or LOWER part. One of them is transposed, and neither is conjugated. */
    void (*copy_transposing)(const view *to, const view *from, shape part);

    /* `count` matrices, one to a lane, with lanes_bytes of scratch. Up to BATCH_ORDER this beats taking them
     * one by one, and for potrf of many, up to `batch_order`. potrf sets failed[i] for a matrix that is not clearly
     * definite, and leaves it as it was. */
    int64_t batch_order;
    int64_t (*lanes_bytes)(int64_t n, int64_t columns);
    void (*potrf_lanes)(const view *a, int64_t stride, int64_t count, int *failed, void *scratch);
    void (*potrs_lanes)(const view *l, int64_t l_stride, const view *b, int64_t b_stride, int64_t count, void *scratch);
} kernels;

extern const kernels TYPED(openblas), TYPED(avx512), TYPED(avx2), TYPED(neon), TYPED(portable);

const kernels *TYPED(shared_kernels)(tchol_kernels set, int64_t ld) SHARED(TYPED(shared_kernels));

/* The table of a set that kernel_set_usable accepts, for leading dimensions up to ld. */
INLINE const kernels *kernels_of(tchol_kernels set, int64_t ld) {
#if defined(OUTSIDE_LIBTCHOL)
    return TYPED(shared_kernels)(set, ld);
#else
#if defined(HAS_AVX512)
    if (set == TCHOL_KERNELS_AVX512) return &TYPED(avx512);
#endif
#if defined(HAS_AVX2)
    if (set == TCHOL_KERNELS_AVX2) return &TYPED(avx2);
#elif defined(HAS_NEON)
    if (set == TCHOL_KERNELS_NEON) return &TYPED(neon);
#endif
    if (set == TCHOL_KERNELS_OPENBLAS && ld <= INT32_MAX) return &TYPED(openblas); /* its integers are 32 bits */
    return &TYPED(portable);
#endif
}

INLINE message message_for(const view *a, shape part, void *memory) {
    return (message){memory, a->rows, a->cols, part, 0, NULL};
}
