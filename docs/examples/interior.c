/* An interior-point method for a portfolio: minimise x'Qx / 2, with A x = b and x >= 0.
 * Each step solves one quasi-definite system, where z holds the multipliers of x >= 0:
 *   [ Q + Z inv(X)   A'       ] [ dx ]   [ mu / x - Q x - A'y ]
 *   [ A              -delta I ] [ dy ] = [ b - A x            ] */
#include <math.h>
#include <stdio.h>
#include <tchol.h>

enum { ASSETS = 4, RULES = 2, N = ASSETS + RULES };

static const double q[ASSETS][ASSETS] = {{1, 0, 0, 2}, {0, 2, 0, 2}, {0, 0, 4, 2}, {2, 2, 2, 9}};
static const double a[RULES][ASSETS] = {{1, 1, 1, 1}, {1, 2, 3, 2}}; /* the budget, and the returns */
static const double b[RULES] = {1, 2};

static int find_direction(const double *x, const double *y, const double *z, double mu, double *d) {
    double k[N][N] = {{0}};
    for (int i = 0; i < ASSETS; i++) {
        d[i] = mu / x[i];
        for (int j = 0; j < ASSETS; j++) {
            k[i][j] = q[i][j];
            d[i] -= q[i][j] * x[j];
        }
        k[i][i] += z[i] / x[i];
    }
    for (int r = 0; r < RULES; r++) {
        d[ASSETS + r] = b[r];
        for (int j = 0; j < ASSETS; j++) {
            k[ASSETS + r][j] = a[r][j];
            d[j] -= a[r][j] * y[r];
            d[ASSETS + r] -= a[r][j] * x[j];
        }
        k[ASSETS + r][ASSETS + r] = -1e-10;
    }
    const int info = tchol_dpotrf_signed(TCHOL_ROW_MAJOR, 'L', N, ASSETS, &k[0][0], N);
    return info != 0 ? info : tchol_dpotrs_signed(TCHOL_ROW_MAJOR, 'L', N, ASSETS, 1, &k[0][0], N, d, 1);
}

int main(void) {
    double x[ASSETS] = {1, 1, 1, 1}, z[ASSETS] = {1, 1, 1, 1}, y[RULES] = {0};
    for (int step = 0; step < 15; step++) {
        double mu = 0, length = 1, d[N], dz[ASSETS];
        for (int i = 0; i < ASSETS; i++) mu += 0.2 * x[i] * z[i] / ASSETS;
        const int info = find_direction(x, y, z, mu, d);
        if (info != 0) {
            fprintf(stderr, "%s\n", tchol_strerror(info));
            return 1;
        }
        for (int i = 0; i < ASSETS; i++) { /* go most of the way to the nearest bound */
            dz[i] = (mu - z[i] * d[i]) / x[i] - z[i];
            if (d[i] < 0) length = fmin(length, -0.99 * x[i] / d[i]);
            if (dz[i] < 0) length = fmin(length, -0.99 * z[i] / dz[i]);
        }
        for (int i = 0; i < ASSETS; i++) {
            x[i] += length * d[i];
            z[i] += length * dz[i];
        }
        for (int r = 0; r < RULES; r++) y[r] += length * d[ASSETS + r];
    }
    printf("weights: %.4f %.4f %.4f %.4f\n", x[0], x[1], x[2], x[3]);
    return 0;
}
