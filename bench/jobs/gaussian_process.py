"""scikit-learn's Gaussian process on n points: a fit, the likelihood with its gradient, and n / 2 predictions."""

import numpy as np
from passes import RANDOM, SIZE, Array, time_passes
from sklearn import gaussian_process  # type: ignore[import-not-found, import-untyped, unused-ignore]

x, new_x = RANDOM.uniform(-3, 3, (SIZE, 3)), RANDOM.uniform(-3, 3, ((SIZE + 1) // 2, 3))
y = np.sin(x).sum(axis=1) + RANDOM.normal(0, 0.1, SIZE)
kernel = gaussian_process.kernels.RBF(1.0)


def job() -> Array:
    model = gaussian_process.GaussianProcessRegressor(kernel, alpha=0.01, optimizer=None).fit(x, y)
    likelihood, gradient = model.log_marginal_likelihood(kernel.theta, eval_gradient=True)
    mean, deviation = model.predict(new_x, return_std=True)
    return np.hstack([likelihood / SIZE, gradient / SIZE, mean, deviation])


time_passes(job)
