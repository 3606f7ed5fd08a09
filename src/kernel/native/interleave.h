/* Moves a group of LANES small matrices from the caller's memory into slots, and back. A slot is an svec that holds
 * one entry of each matrix. */
#pragma once

#include "base/workspace.h"
#include "kernel/native/block.h"

INLINE int64_t slot_of(int64_t i, int64_t j) { return (i * (i + 1) / 2 + j) * SVEC_REALS; }

/* An entry: its place in a matrix's memory, in scalars, and its slot, in reals. */
typedef struct {
    int64_t offset, slot;
} cell;

/* COLS scalars of a matrix's memory, which move by one transpose. Only with CHEAP_MASKS need they not all count. */
typedef struct {
    int64_t offset;
    int32_t slot[COLS];
#if CHEAP_MASKS
    lanes mask[LANES / GROUP];
#endif
} chunk;

typedef struct {
    int64_t stride;
    int64_t ahead; /* how far to prefetch with the masked loads, in scalars, or 0 */
    int32_t spare; /* the slot for what lies between the entries */
    cell *cells, *cells_end;
    chunk *chunks, *chunks_end;
    cell *loose, *loose_end; /* those in no chunk */
} layout;

enum { ALL_LANES = (1U << LANES) - 1 };

INLINE unsigned lanes_present(int64_t left) { return left >= LANES ? ALL_LANES : (1U << left) - 1; }

INLINE void take_layout(layout *out, arena *memory, int64_t entries, int64_t runs) {
    out->cells = arena_take(memory, entries, sizeof(cell));
    out->chunks = arena_take(memory, entries / COLS + runs, sizeof(chunk));
    out->loose = arena_take(memory, CHEAP_MASKS ? 0 : min(entries, runs * (COLS - 1)), sizeof(cell));
}

INLINE void load_slots(vec v[GROUP], const chunk *c, const real *slots) {
    UNROLLED_FOR (int i = 0; i < GROUP; i++) v[i] = vec_load(slots + c->slot[i / PARTS] + i % PARTS * LANES);
}

INLINE void store_slots(const vec v[GROUP], const chunk *c, real *slots) {
    UNROLLED_FOR (int i = 0; i < GROUP; i++) vec_store(slots + c->slot[i / PARTS] + i % PARTS * LANES, v[i]);
}

#if CHEAP_MASKS

/* Covers the entries with few chunks: one may span several short columns. None runs on into the next
 * matrix if that can be helped, since a load waits for a masked store that it overlaps. */
INLINE void cover(layout *out) {
    const int64_t last_start = max(out->cells_end[-1].offset + 1 - COLS, 0);
    for (const cell *e = out->cells; e < out->cells_end;) {
        chunk *c = out->chunks_end++;
        c->offset = min(e->offset, last_start);
        for (int q = 0; q < COLS; q++) c->slot[q] = out->spare;
        unsigned bits = 0;
        for (; e < out->cells_end && e->offset < c->offset + COLS; e++) {
            c->slot[e->offset - c->offset] = (int32_t)e->slot;
            bits |= (IS_COMPLEX ? 3U : 1U) << PARTS * (e->offset - c->offset);
        }
        for (int g = 0; g < LANES / GROUP; g++) c->mask[g] = lanes_of_bits(bits << g * GROUP);
    }
}

INLINE void gather_lanes(const layout *from, const scalar *first, int64_t present, real *slots) {
    const int64_t stride = from->stride, ahead = from->ahead;
    for (const chunk *c = from->chunks, *end = from->chunks_end; c < end; c++) {
        vec v[GROUP];
        UNROLLED_FOR (int g = 0; g < LANES / GROUP; g++) {
            const lanes mask = c->mask[g];
            const scalar *at = first + c->offset + min(g * GROUP, present - 1) * stride;
            UNROLLED_FOR (int i = 0; i < GROUP; i++) {
                const vec part = vec_load_masked((const real *)at - g * GROUP, mask);
                if (ahead) __builtin_prefetch(at + ahead);
                v[i] = g ? vec_select(mask, part, v[i]) : part;
                at = opaque(at + (g * GROUP + i + 1 < present ? stride : 0));
            }
        }
        vec_transpose(v);
        store_slots(v, c, slots);
    }
}

INLINE void scatter_lanes(const layout *to, scalar *first, unsigned wanted, const real *slots) {
    const int64_t stride = to->stride;
    for (const chunk *c = to->chunks, *end = to->chunks_end; c < end; c++) {
        vec v[GROUP];
        load_slots(v, c, slots);
        vec_transpose(v);
        scalar *at = first + c->offset;
        UNROLLED_FOR (int g = 0; g < LANES / GROUP; g++) {
            const lanes mask = c->mask[g];
            UNROLLED_FOR (int i = 0; i < GROUP; i++, at = opaque(at + stride))
                if (wanted >> (g * GROUP + i) & 1) vec_store_masked((real *)at - g * GROUP, mask, v[i]);
        }
    }
}

#else

/* Covers each stretch of adjacent entries with chunks, the last of which overlaps. One that is too short is loose. */
INLINE void cover(layout *out) {
    for (const cell *first = out->cells, *end = first; first < out->cells_end; first = end) {
        while (end < out->cells_end && end->offset - first->offset == end - first) end++;
        const int64_t length = end - first;
        for (int64_t at = 0; length < COLS && at < length; at++) *out->loose_end++ = first[at];
        for (int64_t at = 0; length >= COLS && at < length; at += COLS) {
            const cell *e = first + min(at, length - COLS);
            chunk *c = out->chunks_end++;
            c->offset = e->offset;
            UNROLLED_FOR (int q = 0; q < COLS; q++) c->slot[q] = (int32_t)e[q].slot;
        }
    }
}

/* A group that is not full goes entry by entry. */
INLINE void gather_lanes(const layout *from, const scalar *first, int64_t present, real *slots) {
    const int64_t stride = from->stride;
    const bool is_full = present == LANES;
    for (const chunk *c = from->chunks, *end = from->chunks_end; is_full && c < end; c++) {
        vec v[GROUP];
        vec_load_transposed(v, (const real *)(first + c->offset), PARTS * stride);
        store_slots(v, c, slots);
    }
    const cell *end = is_full ? from->loose_end : from->cells_end;
    for (const cell *e = is_full ? from->loose : from->cells; e < end; e++) {
        const scalar *at = first + e->offset;
        real *slot = slots + e->slot;
        UNROLLED_FOR (int lane = 0; lane < LANES; lane++)
            UNROLLED_FOR (int p = 0; p < PARTS; p++)
                slot[lane + p * LANES] = ((const real *)(at + min(lane, present - 1) * stride))[p];
    }
}

INLINE void scatter_lanes(const layout *to, scalar *first, unsigned wanted, const real *slots) {
    const int64_t stride = to->stride;
    const bool is_full = wanted == ALL_LANES;
    for (const chunk *c = to->chunks, *end = to->chunks_end; is_full && c < end; c++) {
        vec v[GROUP];
        load_slots(v, c, slots);
        vec_store_transposed((real *)(first + c->offset), PARTS * stride, v);
    }
    const cell *end = is_full ? to->loose_end : to->cells_end;
    for (const cell *e = is_full ? to->loose : to->cells; e < end; e++) {
        scalar *at = first + e->offset;
        const real *slot = slots + e->slot;
        UNROLLED_FOR (int lane = 0; lane < LANES; lane++)
            UNROLLED_FOR (int p = 0; p < PARTS; p++)
                if (wanted >> lane & 1) ((real *)(at + lane * stride))[p] = slot[lane + p * LANES];
    }
}

#endif

static UNUSED void plan_layout(layout *out, const view *a, shape part, int64_t stride) {
    cell *e = out->cells;
    for (int64_t run = 0; run < run_count(a); run++) {
        const range places = run_part(a, part, run);
        for (int64_t at = places.first; at < places.end; at++) {
            const int64_t i = a->transposed ? run : at, j = a->transposed ? at : run;
            *e++ = (cell){run * a->ld + at, part == LOWER ? slot_of(i, j) : (i + j * a->rows) * SVEC_REALS};
        }
    }
    out->stride = stride;
    out->ahead = 0;
    out->cells_end = e;
    out->chunks_end = out->chunks;
    out->loose_end = out->loose;
    cover(out);
}

/* Lanes past `present` repeat the last matrix. */
static UNUSED void gather(const layout *from, const scalar *first, int64_t present, real *slots) {
    if (present >= LANES)
        gather_lanes(from, first, LANES, slots);
    else
        gather_lanes(from, first, present, slots);
}

/* Stores the lanes whose bit is set. */
static UNUSED void scatter(const layout *to, scalar *first, unsigned wanted, const real *slots) {
    if (wanted == ALL_LANES)
        scatter_lanes(to, first, ALL_LANES, slots);
    else
        scatter_lanes(to, first, wanted, slots);
}
