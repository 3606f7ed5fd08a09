/* A cubic smoothing spline, by Reinsch's method. It minimises |y - g|^2 + lambda * integral of g''^2.
 * Its second derivatives c at the inner knots solve (R + lambda Q'Q) c = Q'y, and then g = y - lambda Q c.
 * Q takes second differences and R is tridiagonal, so the matrix is a band with kd = 2. */
#include <math.h>
#include <stdio.h>
#include <tchol.h>

enum { N = 100000, INNER = N - 2, KD = 2 };

static double y[N], c[N];          /* c is 0 at both ends */
static double band[INNER][KD + 1]; /* band[j][d] is entry (j + d, j) */

static double signal(int i) { return sin(i / 1000.0); }
static double second_difference(const double *v, int i) { return v[i - 1] - 2 * v[i] + v[i + 1]; }

int main(void) {
    const double lambda = 1e8;                                               /* the knots are 1 apart */
    for (int i = 0; i < N; i++) y[i] = signal(i) + 0.5 * sin((double)i * i); /* with something like noise */
    for (int j = 0; j < INNER; j++) {
        band[j][0] = 2.0 / 3 + 6 * lambda;
        band[j][1] = 1.0 / 6 - 4 * lambda;
        band[j][2] = lambda;
        c[j + 1] = second_difference(y, j + 1);
    }
    const int info = tchol_dpbsv(TCHOL_COL_MAJOR, 'L', INNER, KD, 1, &band[0][0], KD + 1, c + 1, INNER);
    if (info != 0) {
        fprintf(stderr, "%s\n", tchol_strerror(info));
        return 1;
    }

    double before = 0, after = 0;
    for (int i = 1; i < N - 1; i++) {
        before += pow(y[i] - signal(i), 2);
        after += pow(y[i] - lambda * second_difference(c, i) - signal(i), 2);
    }
    printf("%d points: the error falls from %.2f to %.2f\n", N, sqrt(before / INNER), sqrt(after / INNER));
    return 0;
}
