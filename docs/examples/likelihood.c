/* The likelihood of a Gaussian process, for several length scales:
 *   -2 log p(y) = y' inv(K) y + log det K + n log 2 pi,   where y' inv(K) y = |inv(L) y|^2. */
#include <math.h>
#include <stdio.h>
#include <tchol.h>

enum { N = 200 };

static double k[N][N];

static double log_likelihood(const double *t, const double *y, double length, double noise) {
    double white[N], logdet, squares = 0;
    for (int i = 0; i < N; i++) {
        for (int j = 0; j <= i; j++) k[i][j] = exp(-0.5 * pow((t[i] - t[j]) / length, 2));
        k[i][i] += noise * noise;
        white[i] = y[i];
    }
    if (tchol_dpotrf(TCHOL_ROW_MAJOR, 'L', N, &k[0][0], N) != 0 ||
        tchol_dwhiten(TCHOL_ROW_MAJOR, 'L', N, 1, &k[0][0], N, white, 1) != 0 ||
        tchol_dlogdet(N, &k[0][0], N, &logdet) != 0)
        return -INFINITY;
    for (int i = 0; i < N; i++) squares += white[i] * white[i];
    return -0.5 * (squares + logdet + N * log(2 * acos(-1)));
}

int main(void) {
    double t[N], y[N], best = -INFINITY, likeliest = 0;
    for (int i = 0; i < N; i++) {
        t[i] = 0.05 * i;
        y[i] = sin(5 * t[i]) + 0.1 * sin(i * i); /* a signal, and something like noise */
    }
    for (int step = 0; step < 5; step++) {
        const double length = 0.1 * (1 << step), value = log_likelihood(t, y, length, 0.1);
        printf("length %.1f: log likelihood %.1f\n", length, value);
        if (value > best) best = value, likeliest = length;
    }
    printf("the likeliest length scale is %.1f\n", likeliest);
    return 0;
}
