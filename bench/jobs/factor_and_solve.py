"""SciPy's cho_factor and cho_solve, with as little else as SciPy allows."""

import numpy as np
from passes import RANDOM, SIZE, positive_definite, time_passes
from scipy.linalg import cho_factor, cho_solve

a, b = np.asfortranarray(positive_definite(SIZE)), RANDOM.uniform(-1, 1, SIZE)
time_passes(lambda: cho_solve(cho_factor(a, check_finite=False), b, check_finite=False))
