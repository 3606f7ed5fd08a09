"""Solves a system, and then forecasts a signal by a Gaussian process on a sliding window. Needs `pip install .`"""

import numpy as np
import tchol

print("x =", tchol.solve([[4, 2, 0], [2, 5, 2], [0, 2, 5]], [8, 18, 19]))

WINDOW, NOISE = 30, 1e-9
times = np.arange(200) / 10
signal = np.sin(times)
covariance = np.exp(-((times[:, None] - times) ** 2) / 2) + NOISE * np.eye(len(times))

factor = tchol.Cholesky(covariance[:WINDOW, :WINDOW])
worst = 0.0
for now in range(WINDOW, len(times)):
    past = slice(now - WINDOW, now)
    forecast = covariance[now, past] @ factor.solve(signal[past])
    worst = max(worst, abs(forecast - signal[now]))
    factor.insert(WINDOW, covariance[now, now - WINDOW : now + 1])  # each step costs O(n^2), not O(n^3)
    factor.delete(0)
print("every forecast was within 0.001" if worst < 0.001 else f"a forecast was off by {worst}")
