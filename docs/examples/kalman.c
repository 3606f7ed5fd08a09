/* A square-root Kalman filter that tracks position and velocity. It keeps L, with covariance P = L L',
 * and never forms P, so rounding cannot make that indefinite. */
#include <math.h>
#include <stdio.h>
#include <tchol.h>

enum { N = 2 };

static const double STEP = 0.1, PROCESS_NOISE = 0.01, SENSOR_NOISE = 0.5;

/* P := F P F' + Q. Here F L is not triangular, so it comes in as a rank-N update of Q's factor. */
static int predict(double x[N], double l[N][N]) {
    double moved[N][N] = {{l[0][0] + STEP * l[1][0], STEP * l[1][1]}, {l[1][0], l[1][1]}};
    x[0] += STEP * x[1];
    l[0][0] = l[1][1] = PROCESS_NOISE;
    l[1][0] = 0;
    return tchol_dupdate(TCHOL_ROW_MAJOR, 'L', N, N, &l[0][0], N, &moved[0][0], N);
}

/* The sensor sees the position. P := P - u u', where u = P h / sqrt(h' P h + r). */
static int correct(double x[N], double l[N][N], double seen) {
    const double deviation = hypot(l[0][0], SENSOR_NOISE), surprise = (seen - x[0]) / deviation;
    const double u[N] = {l[0][0] * l[0][0] / deviation, l[1][0] * l[0][0] / deviation};
    for (int i = 0; i < N; i++) x[i] += u[i] * surprise;
    return tchol_ddowndate(TCHOL_ROW_MAJOR, 'L', N, 1, &l[0][0], N, u, 1);
}

int main(void) {
    double x[N] = {0, 0}, l[N][N] = {{100, 0}, {0, 100}};
    for (int t = 1; t <= 500; t++)
        if (predict(x, l) != 0 || correct(x, l, 5 + 2 * STEP * t + SENSOR_NOISE * sin(t * t)) != 0) return 1;
    printf("position %.0f +- %.1f, velocity %.1f\n", x[0], l[0][0], x[1]);
    return 0;
}
