/* Factors a 3 x 3 matrix.   cc factor.c $(pkg-config --cflags --libs tchol) */
#include <stdio.h>
#include <tchol.h>

int main(void) {
    double a[3][3] = {{4, 12, -16}, {12, 37, -43}, {-16, -43, 98}};

    const int info = tchol_dpotrf(TCHOL_ROW_MAJOR, 'L', 3, &a[0][0], 3);
    if (info != 0) {
        fprintf(stderr, "%s (%d)\n", tchol_strerror(info), info);
        return 1;
    }
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j <= i; j++) printf("%4g", a[i][j]);
        printf("\n");
    }
    return 0;
}
