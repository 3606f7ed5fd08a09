"""Fast Cholesky factorization, with NumPy's and SciPy's signatures.

Every function takes any array-like, and stacks of matrices along the leading axes, which broadcast. It reads only
one triangle of a matrix, and changes no input unless an ``overwrite_`` argument allows it. A right-hand side ``b`` is
a vector if it has one dimension, and else a matrix or a stack of them.

A matrix that is not square or not positive definite raises `numpy.linalg.LinAlgError`. For the second, the error's
``pivot`` is the order of the first leading minor that fails, and its ``index`` is the matrix's place in the stack.

>>> import tchol
>>> tchol.solve([[4, 2], [2, 5]], [8, 12])
array([1., 2.])
"""

from __future__ import annotations

import contextlib
import math
from typing import Any, Literal

import numpy as np
from numpy.linalg import LinAlgError
from numpy.typing import ArrayLike, NDArray

from . import _core

with contextlib.suppress(ImportError):  # threadpoolctl is optional
    from . import _threadpoolctl  # noqa: F401

__all__ = [
    "Cholesky",
    "LinAlgError",
    "cho_factor",
    "cho_solve",
    "cho_solve_banded",
    "cholesky",
    "cholesky_banded",
    "get_num_threads",
    "inv",
    "set_num_threads",
    "solve",
    "solve_triangular",
    "solveh_banded",
]
__version__ = _core.version


def cholesky(a: ArrayLike, /, *, upper: bool = False) -> NDArray[Any]:
    """Returns the lower triangular L with ``a = L @ L.conj().T``, as `numpy.linalg.cholesky` does.

    ``a`` has shape (..., n, n), and its lower triangle is read. With ``upper``, the upper one is read, and the result
    is the upper triangular U with ``a = U.conj().T @ U``.

    >>> tchol.cholesky([[4, 2], [2, 10]])
    array([[2., 0.],
           [1., 3.]])
    >>> tchol.cholesky([[[4]], [[9]]]).ravel()
    array([2., 3.])
    """
    return _core.cholesky(a, upper)


def solve(a: ArrayLike, b: ArrayLike) -> NDArray[Any]:
    """Returns x with ``a @ x = b``, for a positive definite ``a``, whose lower triangle is read.

    ``a`` has shape (..., n, n), and ``b`` (n,) or (..., n, k), as in `numpy.linalg.solve`. A large system in double
    precision with few columns is factored in single precision, and refined to double's backward error.

    >>> tchol.solve([[4, 2], [2, 5]], [[8, 4], [12, 2]])
    array([[1., 1.],
           [2., 0.]])
    """
    return _core.solve(a, b)


def inv(a: ArrayLike) -> NDArray[Any]:
    """Returns the inverse of a positive definite ``a`` of shape (..., n, n), whose lower triangle is read.

    The result is exactly symmetric, or Hermitian.

    >>> tchol.inv([[1, 1], [1, 2]])
    array([[ 2., -1.],
           [-1.,  1.]])
    """
    return _core.inv(a)


def cho_factor(
    a: ArrayLike, lower: bool = False, overwrite_a: bool = False, check_finite: bool = True
) -> tuple[NDArray[Any], bool]:
    """Returns ``(c, lower)`` for `cho_solve`, tchol's or SciPy's, as `scipy.linalg.cho_factor` does.

    The factor is in the upper triangle of ``c``, or with ``lower`` in the lower one; the other is unspecified.
    ``overwrite_a`` lets ``c`` be ``a`` itself. ``check_finite`` raises ValueError for a NaN or an infinity.

    >>> c, lower = tchol.cho_factor([[4, 2], [2, 10]])
    >>> np.triu(c)
    array([[2., 1.],
           [0., 3.]])
    """
    return _core.cho_factor(a, lower, overwrite_a, check_finite), lower


def cho_solve(
    c_and_lower: tuple[ArrayLike, bool], b: ArrayLike, overwrite_b: bool = False, check_finite: bool = True
) -> NDArray[Any]:
    """Returns x with ``a @ x = b``, given the result of `cho_factor` for ``a``, as `scipy.linalg.cho_solve` does.

    ``overwrite_b`` lets x be ``b`` itself. ``check_finite`` raises ValueError for a NaN or an infinity.

    >>> tchol.cho_solve(tchol.cho_factor([[4, 2], [2, 5]]), [8, 12])
    array([1., 2.])
    """
    c, lower = c_and_lower
    return _core.cho_solve(c, lower, b, overwrite_b, check_finite)


def solve_triangular(
    a: ArrayLike,
    b: ArrayLike,
    trans: Literal[0, 1, 2, "N", "T", "C"] = 0,
    lower: bool = False,
    unit_diagonal: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = True,
) -> NDArray[Any]:
    """Returns x with ``a @ x = b`` for any triangular ``a``, as `scipy.linalg.solve_triangular` does.

    ``a`` is upper triangular unless ``lower``. A ``trans`` of 1 or "T" solves with its transpose, and 2 or "C" with
    its conjugate transpose. ``unit_diagonal`` takes the diagonal as ones; otherwise a zero there raises LinAlgError.
    ``overwrite_b`` and ``check_finite`` are as in `cho_solve`.

    >>> tchol.solve_triangular([[2, 0], [1, -1]], [2, -1], lower=True)
    array([1., 2.])
    """
    return _core.solve_triangular(a, b, trans, lower, unit_diagonal, overwrite_b, check_finite)


def cholesky_banded(
    ab: ArrayLike, overwrite_ab: bool = False, lower: bool = False, check_finite: bool = True
) -> NDArray[Any]:
    """Returns the factor of a band matrix, stored as ``ab`` is, as `scipy.linalg.cholesky_banded` does.

    For u diagonals beside the main one, ``ab`` has shape (..., u + 1, n), and ``ab[u + i - j, j]`` is ``a[i, j]`` for
    ``i <= j``. With ``lower``, ``ab[i - j, j]`` is ``a[i, j]`` for ``i >= j``. ``overwrite_ab`` and ``check_finite``
    are as in `cho_factor`.

    >>> tchol.cholesky_banded([[0, 2, 2], [4, 5, 5]])
    array([[0., 1., 1.],
           [2., 2., 2.]])
    """
    return _core.cholesky_banded(ab, overwrite_ab, lower, check_finite)


def cho_solve_banded(
    cb_and_lower: tuple[ArrayLike, bool], b: ArrayLike, overwrite_b: bool = False, check_finite: bool = True
) -> NDArray[Any]:
    """Returns x with ``a @ x = b``, given the factor of a band ``a``, as `scipy.linalg.cho_solve_banded` does.

    The first argument is the result of `cholesky_banded`, with the ``lower`` that it was given. ``overwrite_b`` and
    ``check_finite`` are as in `cho_solve`.

    >>> cb = tchol.cholesky_banded([[0, 2, 2], [4, 5, 5]])
    >>> tchol.cho_solve_banded((cb, False), [8, 18, 19])
    array([1., 2., 3.])
    """
    cb, lower = cb_and_lower
    return _core.cho_solve_banded(cb, lower, b, overwrite_b, check_finite)


def solveh_banded(
    ab: ArrayLike,
    b: ArrayLike,
    overwrite_ab: bool = False,
    overwrite_b: bool = False,
    lower: bool = False,
    check_finite: bool = True,
) -> NDArray[Any]:
    """Returns x with ``a @ x = b`` for a positive definite band ``a``, as `scipy.linalg.solveh_banded` does.

    The arguments are those of `cholesky_banded` and `cho_solve_banded`.

    >>> tchol.solveh_banded([[0, 2, 2], [4, 5, 5]], [8, 18, 19])
    array([1., 2., 3.])
    """
    return _core.solveh_banded(ab, b, overwrite_ab, overwrite_b, lower, check_finite)


class Cholesky:
    """The factor L of one positive definite matrix ``A = L @ L.conj().T``, to use, change and store.

    The lower triangle of ``a`` is read. If it is not positive definite, a ``jitter`` above 0 allows a multiple of
    the identity to be added. That grows from rounding level in steps of ten, up to ``jitter`` times the mean of the
    diagonal, and `added` tells it.

    A change of k rows or columns costs O(k n^2). One that fails raises LinAlgError, and leaves the factor as it was.
    Threads may share a factor, and it can be pickled and copied.

    >>> f = tchol.Cholesky([[4, 2], [2, 5]])
    >>> f.solve([8, 12])
    array([1., 2.])
    >>> f.insert(2, [0, 2, 5])
    >>> f.L
    array([[2., 0., 0.],
           [1., 2., 0.],
           [0., 1., 2.]])
    """

    _FORMAT = 1  # of a pickle's state

    def __init__(self, a: ArrayLike, jitter: float = 0) -> None:
        self._factor = _core.Factor.of_matrix(a, jitter)

    @property
    def L(self) -> NDArray[Any]:
        """The lower triangular factor, as a read-only array that later changes leave alone."""
        return self._factor.snapshot()[0]

    @property
    def added(self) -> float:
        """What ``jitter`` added to each entry of the diagonal.

        >>> 0 < tchol.Cholesky([[1, 1], [1, 1]], jitter=1e-6).added <= 1e-6
        True
        """
        return self._factor.snapshot()[1]

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of A and of L."""
        return self.L.shape

    @property
    def dtype(self) -> np.dtype[Any]:
        """The type of L's entries."""
        return self.L.dtype

    def solve(self, b: ArrayLike) -> NDArray[Any]:
        """Returns x with ``A @ x = b``. ``b`` has shape (n,) or (..., n, k).

        >>> tchol.Cholesky([[4, 2], [2, 5]]).solve([4, 2])
        array([1., 0.])
        """
        return _core.factor_solve(self.L, b)

    def whiten(self, b: ArrayLike) -> NDArray[Any]:
        """Returns x with ``L @ x = b``: columns with covariance A become uncorrelated.

        >>> tchol.Cholesky([[4, 2], [2, 5]]).whiten([2, 3])
        array([1., 1.])
        """
        return _core.whiten(self.L, b)

    def correlate(self, b: ArrayLike) -> NDArray[Any]:
        """Returns ``L @ b``: columns of uncorrelated samples get covariance A.

        >>> tchol.Cholesky([[4, 2], [2, 5]]).correlate([1, 1])
        array([2., 3.])
        """
        return _core.correlate(self.L, b)

    def inv(self) -> NDArray[Any]:
        """Returns the inverse of A.

        >>> tchol.Cholesky([[1, 1], [1, 2]]).inv()
        array([[ 2., -1.],
               [-1.,  1.]])
        """
        return _core.factor_inv(self.L)

    def logdet(self) -> float:
        """Returns the natural logarithm of A's determinant, without overflow.

        >>> round(tchol.Cholesky(1e300 * np.eye(2)).logdet(), 2)
        1381.55
        """
        return _core.logdet(self.L)

    def rcond(self) -> float:
        """Returns LAPACK's estimate of the reciprocal of A's condition number, in the 1-norm.

        It costs O(n^2). For a factor that has been changed it costs O(n^3), since A is formed for its norm.

        >>> tchol.Cholesky([[1, 0], [0, 4]]).rcond()
        0.25
        """
        factor, _, norm = self._factor.snapshot()
        if math.isnan(norm):
            norm = float(np.abs(factor @ factor.conj().T).sum(axis=0).max(initial=0))
        return _core.rcond(factor, norm)

    def update(self, x: ArrayLike) -> None:
        """Changes A to ``A + x @ x.conj().T``, in place. ``x`` is a column of shape (n,), or has shape (n, k).

        >>> f = tchol.Cholesky([[9]])
        >>> f.update([4])
        >>> f.L
        array([[5.]])
        """
        self._factor.update(x)

    def downdate(self, x: ArrayLike) -> None:
        """Changes A to ``A - x @ x.conj().T``, in place. ``x`` is as in `update`.

        >>> f = tchol.Cholesky([[25]])
        >>> f.downdate([4])
        >>> f.L
        array([[3.]])
        """
        self._factor.downdate(x)

    def insert(self, first: int, x: ArrayLike) -> None:
        """Gives A new rows and columns, in place. ``x`` is columns ``first`` to ``first + k - 1`` of the new A.

        ``x`` has shape (n + k, k), or (n + 1,) for one column. ``first`` is from 0 to n, which appends.

        >>> f = tchol.Cholesky([[5]])
        >>> f.insert(0, [4, 2])
        >>> f.L
        array([[2., 0.],
               [1., 2.]])
        """
        self._factor.insert(first, x)

    def delete(self, first: int, k: int = 1) -> None:
        """Takes rows and columns ``first`` to ``first + k - 1`` out of A, in place.

        >>> f = tchol.Cholesky([[1, 3], [3, 25]])
        >>> f.delete(0)
        >>> f.L
        array([[5.]])
        """
        self._factor.delete(first, k)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of order {self.shape[0]}, {self.dtype}>"

    def __getstate__(self) -> dict[str, Any]:
        factor, added, norm = self._factor.snapshot()
        return {"version": self._FORMAT, "L": factor, "added": added, "norm": norm}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state["version"] != self._FORMAT:
            raise ValueError(f"tchol {__version__} cannot load a Cholesky of format {state['version']!r}: upgrade it")
        self._factor = _core.Factor.of_snapshot(state["L"], state["added"], state["norm"])


def get_num_threads() -> int:
    """Returns the most threads that a call would use now. Small ones use fewer."""
    return _core.thread_limit() or _core.library_threads()


def set_num_threads(threads: int) -> None:
    """Sets the most threads for each call of this package, from any Python thread. 0 goes back to the default.

    >>> tchol.set_num_threads(1)
    >>> tchol.get_num_threads()
    1
    >>> tchol.set_num_threads(0)
    """
    _core.set_thread_limit(threads)
