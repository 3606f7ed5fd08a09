/* The executor and the patterns by themselves, on shapes that no routine need ask for. A task checks that its tile and
 * its messages are in the state that it expects. All of that is plain memory, so a race detector checks the order too.
 */
#include "harness.h"

#include "base/system.h"
#include "grid/cholesky.h"
#include "grid/grid.h"
#include "grid/sweep.h"

enum { TILES = 24, ROWS = 3 * TILES, SLOTS = 16 };

static struct {
    int next_step[ROWS][TILES]; /* of each PE */
    int message[SLOTS][ROWS];   /* the step and the row whose message is there */
    int divisor[SLOTS];
    int failing_step;
    _Atomic int wrong, tasks;
} seen;

static int tag(int step, int row) { return 1 + step * ROWS + row; }
static void expect(bool condition) { seen.wrong += !condition; }

static int64_t run(const pattern *p, int threads, int64_t (*act)(void *, const pe_task *, int), void *context) {
    const options o = {0};
    call c;
    call_open(&c, &o);
    const size_t bytes = grid_bytes(&c, p, threads);
    char *memory = system_allocate(CACHE_LINE, bytes);
    tasks_are_delayed = true;
    const int64_t result =
        grid_run(&c, &(grid_job){.pattern = p, .threads = threads, .context = context, .act = act}, memory);
    system_free(memory, CACHE_LINE, bytes);
    ck_assert_int_eq(c.threads, threads);
    return result;
}

static int first_step(const cholesky_pattern *p, int tile) { return tile <= p->reach ? 0 : p->lead + tile - p->reach; }

static int64_t act_in_triangle(void *context, const pe_task *t, UNUSED int member) {
    const cholesky_pattern *p = context;
    const int parts = p->pattern.parts, tile = t->i / parts, slots = p->pattern.window * p->depth;
    seen.tasks++;
    expect(t->j <= tile && tile - t->j <= p->reach);
    for (int k = t->k; k < t->k + t->steps; k++) {
        int *row = &seen.message[k % slots][t->i % p->live_rows];
        if (t->operation == PE_PACK_ROW || t->operation == PE_TRSM) *row = tag(k, t->i);
        if (t->operation == PE_PACK_ROW) continue;
        for (int i = t->operation == PE_POTRF ? tile * parts : t->i; i <= t->i; i++) {
            expect(max(seen.next_step[i][t->j], first_step(p, tile)) == k);
            seen.next_step[i][t->j] = k + 1;
        }
        if (t->operation == PE_POTRF) {
            seen.divisor[k % slots] = tag(k, 0);
            return k == seen.failing_step;
        }
        if (t->operation == PE_TRSM) expect(seen.divisor[k % slots] == tag(k, 0));
        expect(*row == tag(k, t->i));
        for (int j = t->j * parts; t->operation != PE_TRSM && j < min((t->j + 1) * parts, t->i + 1); j++)
            expect(seen.message[k % slots][j % p->live_rows] == tag(k, j));
    }
    return 0;
}

START_TEST(triangles_keep_their_order) {
    for (int threads = 1; threads <= 64; threads++) {
        memset(&seen, 0, sizeof seen);
        cholesky_pattern p = {.pattern = {.window = random_int(1, 4), .parts = random_int(1, 3)},
                              .tiles = random_int(1, threads % 4 ? 10 : TILES)};
        p.factored = threads % 3 ? p.tiles : random_int(1, p.tiles);
        p.reach = threads % 2 ? 0 : random_int(1, 5);
        p.lead = p.reach ? 0 : random_int(0, 3);
        p.classes = random_int(1, 4);
        p.depth = random_int(1, 3);
        p.deep_steps = random_int(0, p.lead + p.factored);
        seen.failing_step = threads % 5 ? INT32_MAX : p.lead + random_int(0, p.factored - 1);
        cholesky_pattern_finish(&p);
        ck_assert_int_eq(run(&p.pattern, threads, act_in_triangle, &p), threads % 5 == 0);
        for (int i = 0; i < p.tiles * p.pattern.parts; i++)
            for (int tile = i / p.pattern.parts, j = (int)max(tile - p.reach, 0); j <= tile; j++) {
                const int64_t end = min(p.lead + min(j + 1, p.factored), seen.failing_step);
                const bool failed = j == tile && p.lead + j == seen.failing_step;
                expect(seen.next_step[i][j] == (end > first_step(&p, tile) || failed ? end + failed : 0));
            }
        ck_assert_msg(seen.wrong == 0, "%d threads", threads);
    }
}
END_TEST

static int64_t count_task(UNUSED void *context, UNUSED const pe_task *t, UNUSED int member) { return ++seen.tasks < 0; }

/* So many rows of tiles would not end if those that do not exist cost anything. */
START_TEST(missing_tiles_cost_nothing) {
    enum { LONG = 300000 };
    const options o = {0};
    call c;
    call_open(&c, &o);
    cholesky_pattern p = {.tiles = LONG, .factored = LONG, .reach = 1};
    cholesky_pattern_finish(&p);
    alignas(CACHE_LINE) char memory[2048];
    ck_assert_int_le(grid_bytes(&c, &p.pattern, 1), sizeof memory);
    seen.tasks = 0;
    grid_run(&c, &(grid_job){.pattern = &p.pattern, .threads = 1, .act = count_task}, memory);
    ck_assert_int_eq(seen.tasks, 3 * LONG - 2);
}
END_TEST

static int64_t act_in_sweep(void *context, const pe_task *t, UNUSED int member) {
    const sweep_pattern *p = context;
    const sweep_step s = sweep_step_of(p, t->k);
    const int slot = t->k % p->pattern.window, own_slot = p->classes > 1 ? slot : 0;
    int *column = &seen.message[own_slot][TILES + t->j % p->slab];
    if (t->operation == PE_PACK_DIVISOR || t->operation == PE_PACK_ROW) {
        seen.message[slot][t->i] = tag(t->k, t->i);
        return 0;
    }
    if (t->operation == PE_GEMM) {
        expect(*column == tag(t->k, t->j) && (p->kind == SWEEP_FULL || abs(t->i - s.source) <= p->reach));
        seen.tasks++;
    } else {
        *column = tag(t->k, t->j);
    }
    if (t->operation == PE_PACK_COLUMN) return 0;
    expect(seen.next_step[t->i][t->j] <= t->k && (!p->packers || seen.message[slot][t->i] == tag(t->k, t->i)));
    seen.next_step[t->i][t->j] = t->k + 1;
    return 0;
}

START_TEST(sweeps_keep_their_order) {
    for (int threads = 1; threads <= 64; threads++) {
        memset(&seen, 0, sizeof seen);
        sweep_pattern p = {.pattern.window = random_int(1, 4),
                           .kind = 1 + threads % SWEEP_FULL,
                           .tiles = random_int(1, 12),
                           .chunks = random_int(1, 9)};
        p.inner = p.kind == SWEEP_FULL ? random_int(1, 12) : p.tiles;
        p.slab = random_int(1, p.chunks);
        p.classes = random_int(1, p.tiles);
        p.packers = random_int(0, 3);
        p.reach = random_int(0, 3);
        sweep_pattern_finish(&p);
        ck_assert_int_eq(run(&p.pattern, threads, act_in_sweep, &p), 0);
        int products = p.kind == SWEEP_TRIANGLE ? p.tiles : 0;
        for (int i = 0; i < p.tiles; i++) products += (int)min(i, p.reach) * (p.kind == SWEEP_BOTH_WAYS ? 2 : 1);
        ck_assert_int_eq(seen.tasks, p.chunks * (p.kind == SWEEP_FULL ? p.tiles * p.inner : products));
        ck_assert_msg(seen.wrong == 0, "%d threads", threads);
    }
}
END_TEST

REGISTER {
    add_test("patterns", triangles_keep_their_order, "slow threads", false);
    add_test("patterns", missing_tiles_cost_nothing, "", false);
    add_test("patterns", sweeps_keep_their_order, "slow threads", false);
}
