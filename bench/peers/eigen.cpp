// A peer for tchol-bench: Eigen's rankUpdate, on the caller's memory, in double.
#include <Eigen/Cholesky>

// The factor of A + sign x x'. Returns 0 on success.
extern "C" int drank_update_(const char *uplo, const int *n, double *l, const int *ld, const double *x,
                             const double *sign) {
    Eigen::Map<Eigen::MatrixXd, 0, Eigen::OuterStride<>> factor(l, *n, *n, Eigen::OuterStride<>(*ld));
    const Eigen::Map<const Eigen::VectorXd> column(x, *n);
    using Eigen::internal::llt_inplace; // what LLT::rankUpdate calls
    const Eigen::Index failed = *uplo == 'L' ? llt_inplace<double, Eigen::Lower>::rankUpdate(factor, column, *sign)
                                             : llt_inplace<double, Eigen::Upper>::rankUpdate(factor, column, *sign);
    return static_cast<int>(failed + 1);
}
