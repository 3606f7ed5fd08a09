/* A Gaussian process over the latest WINDOW points. Each step costs O(WINDOW^2): the oldest point is
 * deleted from the factor, and the new one appended. */
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <tchol.h>

enum { WINDOW = 60, STEPS = 1000 };

static double times[WINDOW], l[WINDOW][WINDOW], jitter;

static double kernel(double s, double t) { return exp(-0.5 * (s - t) * (s - t)); }

/* Without noise this kernel matrix is singular to rounding, so it needs jitter. */
static int refactor(void) {
    static double k[WINDOW][WINDOW];
    for (int i = 0; i < WINDOW; i++)
        for (int j = 0; j <= i; j++) k[i][j] = kernel(times[i], times[j]);
    return tchol_dpotrf_jitter(TCHOL_ROW_MAJOR, 'L', WINDOW, &k[0][0], WINDOW, &l[0][0], WINDOW, 1e-4, &jitter);
}

static int slide(double t) {
    if (tchol_ddelete(TCHOL_ROW_MAJOR, 'L', WINDOW, 0, 1, &l[0][0], WINDOW) != 0) return 1;
    memmove(times, times + 1, (WINDOW - 1) * sizeof *times);
    times[WINDOW - 1] = t;
    for (int j = 0; j < WINDOW; j++) l[WINDOW - 1][j] = kernel(t, times[j]);
    l[WINDOW - 1][WINDOW - 1] += 100 * jitter; /* what only just sufficed once needs a margin */
    return tchol_dappend(TCHOL_ROW_MAJOR, 'L', WINDOW - 1, 1, &l[0][0], WINDOW) == 0 ? 0 : refactor();
}

int main(void) {
    double worst = 0;
    for (int i = 0; i < WINDOW; i++) times[i] = 0.1 * i;
    if (refactor() != 0) return 1;
    for (int step = WINDOW; step < STEPS; step++) {
        const double t = 0.1 * step;
        double weights[WINDOW], forecast = 0;
        for (int i = 0; i < WINDOW; i++) weights[i] = sin(times[i]);
        if (tchol_dpotrs(TCHOL_ROW_MAJOR, 'L', WINDOW, 1, &l[0][0], WINDOW, weights, 1) != 0) return 1;
        for (int i = 0; i < WINDOW; i++) forecast += kernel(t, times[i]) * weights[i];
        worst = fmax(worst, fabs(forecast - sin(t)));
        if (slide(t) != 0) return 1;
    }
    printf("jitter %.0e; every forecast was within %.3f\n", jitter, ceil(1000 * worst) / 1000);
    return 0;
}
