/* Linked to the reference BLAS, this stands for an OpenBLAS built with NO_LAPACK=1. */
const char *openblas_get_config(void) { return "OpenBLAS 0.3.21 NO_LAPACK NO_LAPACKE"; }
int openblas_get_parallel(void) { return 1; }
int openblas_get_num_threads(void) { return 1; }
void openblas_set_num_threads(int threads) { (void)threads; }
