/* What tchol-bench writes: a table, a report on one matrix, or CSV. */
#pragma once

#include "settings.h"
#include "worker.h"

/* One problem, as every contender did it. */
typedef struct {
    request request;
    int threads;
    measurement of[MAX_CONTENDERS];
} outcome;

typedef struct {
    const settings *settings;
    const greeting *greetings[MAX_CONTENDERS];
    double peak;
    FILE *text, *csv; /* either may be NULL */
    bool started;
    outcome worst[10]; /* of a sweep, in order */
    int ranked, below_one;
} report;

extern const char *const status_names[]; /* of a measurement */

report report_open(const settings *s);
void report_add(report *r, const outcome *o);
void report_close(report *r);

/* The fastest peer's time over that of the library under test, or 0 if there is none. */
double speedup(const settings *s, const outcome *o);
