/* The schedules, and the model that chooses among them.
 *
 * At a step, B1 (nb x nb) and B2 (ns x nb) are the finished panel. A1 is the next diagonal block, A2
 * lies below it, and A3 is the rest. The GPU always does A3 -= B2 B2', which should hide the four
 * operations that a schedule places. */
#pragma once

#include "base/call.h"
#include "gpu/device.h"

typedef enum { ON_CPU, ON_GPU } place;

typedef struct {
    const char *name;
    place syrk;  /* A1 -= B1 B1' */
    place potrf; /* A1 */
    place gemm;  /* A2 -= B2 B1' */
    place trsm;  /* A2 */
} placement;

enum { SCHEDULES = TCHOL_SCHEDULE_GPU + 1 };
extern const placement placements[SCHEDULES];

/* Rates for one precision. Flops count as if the scalars were real. */
typedef struct {
    double gpu, gpu_leaf, cpu, cpu_core; /* flops a second */
    double memory, link, staging;        /* scalars a second */
    double arrival;                      /* the same, from the caller's matrix to the device */
    double latency;
    bool pinned; /* the caller's matrix, which then goes up without staging */
} rates;

/* `facts` may be NULL, for the CPU's rates alone. */
rates rates_for(const device_facts *facts, tchol_kernels kernels, int threads, char precision, bool pinned);

typedef struct {
    rates rates;
    tchol_schedule asked;
    int64_t nb;
    double from[SCHEDULES]; /* a schedule serves where ns is above this */
} hybrid_plan;

hybrid_plan plan_hybrid(const rates *r, const options *o, int64_t n, int64_t largest_nb);
tchol_schedule schedule_for(const hybrid_plan *p, double ns);

/* Modelled seconds: of a panel's four operations, of an update of so many entries, and of a whole call. */
double panel_time(const hybrid_plan *p, tchol_schedule s, double ns);
double update_time(const hybrid_plan *p, double entries, double depth);
double hybrid_time(const hybrid_plan *p, int64_t n);
double cpu_time(const rates *r, int64_t n);
