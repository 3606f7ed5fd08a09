/* Monte Carlo samples with a given covariance C = L L': if z is standard normal, L z has covariance C. */
#include <math.h>
#include <stdio.h>
#include <tchol.h>

enum { N = 3, SAMPLES = 200000 };

static double uniform(void) {
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1;
    return ((double)(state >> 11) + 0.5) / 9007199254740992.0;
}

static double normal(void) {
    const double radius = sqrt(-2 * log(uniform()));
    return radius * cos(2 * acos(-1) * uniform());
}

int main(void) {
    static double x[N][SAMPLES]; /* a sample is a column */
    double c[N][N] = {{4}, {1.2, 1}, {-0.6, 0.3, 2}};
    for (int i = 0; i < N; i++)
        for (int s = 0; s < SAMPLES; s++) x[i][s] = normal();

    if (tchol_dpotrf(TCHOL_ROW_MAJOR, 'L', N, &c[0][0], N) != 0 ||
        tchol_dcorrelate(TCHOL_ROW_MAJOR, 'L', N, SAMPLES, &c[0][0], N, &x[0][0], SAMPLES) != 0)
        return 1;

    printf("sample covariance:\n");
    for (int i = 0; i < N; i++) {
        for (int j = 0; j <= i; j++) {
            double sum = 0;
            for (int s = 0; s < SAMPLES; s++) sum += x[i][s] * x[j][s];
            printf("%5.1f", sum / SAMPLES);
        }
        printf("\n");
    }
    return 0;
}
