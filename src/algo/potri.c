/* inv(A) = inv(L') inv(L), in one sweep over the tiles.
 *
 * With M = inv(L), step k makes one message for each row of tiles:
 *   i < k:  M_ki' = A_ki' inv(L_kk')      i = k:  M_kk' = inv(L_kk')      i > k:  L_ik
 * and then every tile (i, j) with j <= k takes message i times message j': the tiles down to row k
 * gather M' M, and those below gather the sums that become rows of M. Row and column k start anew.
 *
 * The messages hold the conjugates of the above, since A_ki can be transposed in place but not
 * conjugated. So the products go to a conjugated view. */
#include "algo/algo.h"

#include "algo/plan.h"
#include "algo/unblocked.h"

typedef struct {
    const kernels *set;
    view a, conjugated;
    tiling tiles;
    char *messages; /* one for each row, then the divisor */
    int64_t message_bytes, k;
} inversion;

static message message_of(const inversion *v, int64_t i) {
    const int64_t depth = tile_extent(&v->tiles, v->k);
    real *packed = (real *)(v->messages + i * v->message_bytes);
    if (i == v->tiles.count) return (message){packed, depth, depth, LOWER};
    return (message){packed, tile_extent(&v->tiles, i), depth, i == v->k ? UPPER : FULL};
}

static void make_message(void *context, int64_t i, UNUSED int member) {
    const inversion *v = context;
    const message out = message_of(v, i), divisor = message_of(v, v->tiles.count);
    const view a_ki = tile_of(&v->a, &v->tiles, &v->tiles, v->k, min(i, v->k)), transposed = transpose(&a_ki);
    const view l_ik = tile_of(&v->conjugated, &v->tiles, &v->tiles, max(i, v->k), v->k);
    if (i < v->k)
        v->set->trsm(&transposed, &divisor, &out);
    else if (i == v->k)
        v->set->invert(&divisor, &out);
    else
        v->set->pack(&l_ik, &out);
}

static void update_tile(void *context, int64_t index, UNUSED int member) {
    const inversion *v = context;
    const int64_t k = v->k, i = v->tiles.count - 1 - index / (k + 1), j = index % (k + 1);
    if (j > i) return;
    const view a_ij = tile_of(&v->conjugated, &v->tiles, &v->tiles, i, j);
    const message row = message_of(v, i), column = message_of(v, j);
    const update_mode mode = i < k ? ADD : i == k ? ASSIGN : j == k ? ASSIGN_NEGATED : SUBTRACT;
    if (i == j)
        v->set->syrk(&a_ij, &row, mode);
    else
        v->set->gemm(&a_ij, &row, &column, mode);
}

int TYPED(potri)(call *c, const view *l) {
    const int64_t n = l->rows;
    for (int64_t j = 0; j < n; j++)
        if (real_part(*entry(l, j, j)) == 0) return (int)j + 1;
    if (n <= 10 / (1 + PARTS) && !c->options->tile) return TYPED(unblocked_potri)(l);
    if (n == 0) return 0;
    inversion v = {.set = plan_kernels(c, l->ld), .a = as_stored(l)};
    v.conjugated = conjugate(&v.a);
    v.tiles = plan_square_tiles(c, v.set, n);
    const int64_t count = v.tiles.count;
    v.message_bytes = v.set->packed_bytes(v.tiles.size, v.tiles.size);
    if (!(v.messages = workspace_get(&c->workspace, (count + 1) * v.message_bytes))) return TCHOL_ERR_MEMORY;
    const int threads = plan_threads(c, cube(n) / 3 / (double)count, triangle(count));

    for (v.k = 0; v.k < count; v.k++) {
        const view l_kk = tile_of(&v.conjugated, &v.tiles, &v.tiles, v.k, v.k);
        const message divisor = message_of(&v, count);
        v.set->pack_divisor(&l_kk, &divisor);
        team_for(threads, count, make_message, &v);
        note_threads(c, team_for(threads, count * (v.k + 1), update_tile, &v));
    }
    for (int64_t j = 0; IS_COMPLEX && j < n; j++) *entry(l, j, j) = real_part(*entry(l, j, j));
    return 0;
}
