/* The hybrid's cost model, and its reading of the link. They need no GPU. */
#include "gpu/cuda/link.h"
#include "gpu/schedule.h"
#include "harness.h"

#include <math.h>
#include <sys/stat.h>

static const device_facts H100 = {"H100", 53e12, 53e12, 2.7e12, 54e9, 8e-6, 4 << 20, 132};

static double predicted(const device_facts *card, int threads, bool pinned, int64_t n) {
    const rates r = rates_for(card, TCHOL_KERNELS_AVX512, threads, 'd', pinned);
    const hybrid_plan p = plan_hybrid(&r, &(options){0}, n, n);
    return hybrid_time(&p, n);
}

/* Two cores take 53 ms to copy that triangle twice. */
START_TEST(staging_is_counted) {
    const double pageable = predicted(&H100, 2, false, 8192), pinned = predicted(&H100, 2, true, 8192);
    ck_assert(pageable > 0.050 && pageable < 0.070);
    ck_assert(pinned > 0.025 && pinned < 0.6 * pageable);
    ck_assert(predicted(&H100, 16, false, 8192) < pageable / 3);
}
END_TEST

/* With no latency, its flops are all that it costs, and they have one multiprocessor. */
START_TEST(leaf_is_charged) {
    device_facts card = H100;
    card.latency = 0;
    const rates r = rates_for(&card, TCHOL_KERNELS_AVX512, 1, 'd', false);
    const hybrid_plan p = plan_hybrid(&r, &(options){.device_block = 64}, 64, 64);
    ck_assert(panel_time(&p, TCHOL_SCHEDULE_GPU, 0) > pow(64, 3) / 3 / (card.double_flops / card.multiprocessors));
}
END_TEST

START_TEST(link_is_as_it_is_plugged) {
    char folder[256];
    snprintf(folder, sizeof folder, "%s", scratch_file("card", NULL));
    ck_assert_int_eq(mkdir(folder, 0700), 0);
    const double full = link_rate(folder, 32);
    ck_assert(full > 50e9 && full < 64e9);
    scratch_file("card/max_link_width", "16\n");
    scratch_file("card/max_link_speed", "32.0 GT/s PCIe\n");
    scratch_file("card/current_link_speed", "2.5 GT/s PCIe\n");
    ck_assert(link_rate(folder, 8) == full);
    scratch_file("card/current_link_width", "4\n");
    ck_assert(link_rate(folder, 8) == full / 4);
    scratch_file("max_link_speed", "16.0 GT/s PCIe\n");
    ck_assert(link_rate(folder, 8) == full / 8);
    scratch_file("card/current_link_width", "255\n");
    ck_assert(link_rate(folder, 8) == full / 2);
}
END_TEST

REGISTER {
    add_test("gpu model", staging_is_counted, "", false);
    add_test("gpu model", leaf_is_charged, "", false);
    add_test("gpu model", link_is_as_it_is_plugged, "", false);
}
