# Generalised least squares with n observations, 10 predictors and errors that are correlated in space.
arguments <- as.integer(commandArgs(trailingOnly = TRUE))
n <- arguments[1]
passes <- arguments[2]

set.seed(n)
covariance <- exp(-as.matrix(dist(matrix(runif(2 * n), n))) / 0.2) + diag(0.1, n)
x <- matrix(rnorm(10 * n), n)
y <- x %*% (1:10) + rnorm(n)

job <- function() {
  root <- chol(covariance)
  fit <- lm.fit(backsolve(root, x, transpose = TRUE), backsolve(root, y, transpose = TRUE))
  c(fit$coefficients, sqrt(diag(chol2inv(qr.R(fit$qr)))))
}

answer <- job()
start <- Sys.time()
for (pass in seq_len(passes)) answer <- job()
seconds <- as.numeric(Sys.time() - start, units = "secs") / passes
cat(sprintf("%.17g\n", c(seconds, answer)), sep = "")
