/* Column k of the PE grid, on the ranks: potrf, trsm, and the row and column messages.
 *
 * A panel is Nt columns wide however small the blocks are, so it may lie across several columns of
 * ranks. It goes through stages, each of which starts when the messages of the one before have come. */
#pragma once

#include "mpi/network.h"

typedef struct {
    network *net;
    range columns, below;
    enum { GATHER, FACTOR, SOLVE, SHARE, COMPLETE, READY } stage; /* the next */
    int64_t bad_pivot;
    view diagonal; /* L_kk */
    view row;      /* the row message: the rows of L that match this rank's rows below the panel */
    view column;   /* the column message: those that match its columns */
    scalar *memory[3];
} panel;

#define lay_out_panel TYPED(lay_out_panel)
#define reserve_panel TYPED(reserve_panel)
#define start_panel TYPED(start_panel)
#define advance_panel TYPED(advance_panel)

void lay_out_panel(panel *p, arena *memory);
/* Gets the workspace of every panel's potrf and trsm. */
bool reserve_panel(panel *p);

/* The panel at that column, whose updates are all done. */
void start_panel(panel *p, int64_t first);
/* Runs the stages that can run; with `wait`, all. */
void advance_panel(panel *p, bool wait);
