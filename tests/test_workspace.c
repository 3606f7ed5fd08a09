/* The blocks that are kept between calls. */
#include "harness.h"

#include "base/workspace.h"

/* As that many callers at once would. Returns how many blocks were new. */
static int take_and_return(int count, int64_t bytes) {
    char *blocks[64];
    const int before = allocations;
    for (int i = 0; i < count; i++) blocks[i] = workspace_take_block(bytes);
    const int fresh = allocations - before;
    for (int i = 0; i < count; i++) {
        ck_assert(blocks[i] && (uintptr_t)blocks[i] % CACHE_LINE == 0);
        blocks[i][0] = blocks[i][bytes - 1] = 1;
        workspace_return_block(blocks[i]);
    }
    return fresh;
}

START_TEST(many_callers_reuse_their_blocks) {
    tchol_release();
    ck_assert_int_eq(take_and_return(64, 100000), 64);
    ck_assert_int_eq(take_and_return(64, 100000), 0);
    ck_assert_int_eq(take_and_return(20, 1 << 20), 20);
    ck_assert_int_eq(take_and_return(64, 100000), 0);
    tchol_release();
}
END_TEST

START_TEST(what_is_kept_is_bounded) {
    tchol_release();
    ck_assert_int_eq(take_and_return(1, 65 << 20) + take_and_return(1, 65 << 20), 2);
    ck_assert_int_eq(take_and_return(9, 60 << 20), 9);
    ck_assert_int_eq(take_and_return(9, 60 << 20), 1);
    tchol_release();
}
END_TEST

REGISTER {
    add_test("workspace", many_callers_reuse_their_blocks, "", false);
    add_test("workspace", what_is_kept_is_bounded, "slow large", false);
}
