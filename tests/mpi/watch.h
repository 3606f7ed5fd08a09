/* Starts MPI for the tests, and watches what the library does with it. */
#pragma once

#include "harness.h"
#include "tchol_mpi.h"

extern int my_rank, rank_count;

typedef struct {
    int64_t pending, communicators, wrong_thread;
    int64_t bytes, messages; /* that came to this rank from others, by a receive or a non-blocking broadcast */
    int64_t blocking;        /* broadcasts and reductions */
    bool splits_fail;        /* as under MPI_ERRORS_RETURN */
} traffic;

extern traffic watched;

/* An assertion that fails on all ranks or none, so that they stay in step. */
#define assert_everywhere(condition) ck_assert_msg(is_true_everywhere(condition), "on some rank: %s", #condition)
bool is_true_everywhere(bool condition);
