/* A program that calls LAPACK's dpotrf, and has names of its own that tchol has inside it too. */
void dpotrf_(const char *uplo, const int *n, double *a, const int *lda, int *info);

int report_failure = 1, team_wait = 1, d_portable = 1;

int main(void) {
    double a[] = {4, 2, 2, 10};
    int n = 2, info;
    dpotrf_("L", &n, a, &n, &info);
    const int factored = info == 0 && a[3] == 3;
    dpotrf_("?", &n, a, &n, &info);
    return !(factored && info == -1);
}
