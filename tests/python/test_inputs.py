"""What is taken as an array, and what each kind of bad input says."""

import decimal
import fractions
import gc
import pickle
import re
import sys
import tracemalloc

import numpy as np
import pytest
import scipy.linalg
import scipy.sparse
import tchol
from arrays import assert_close, definite, random
from numpy.linalg import LinAlgError

ON_MATRICES = [tchol.cholesky, tchol.inv, tchol.cho_factor, tchol.Cholesky, lambda a: tchol.solve(a, [1.0, 1.0])]
ON_SYSTEMS = [
    tchol.solve,
    tchol.solve_triangular,
    tchol.solveh_banded,
    lambda a, b: tchol.cho_solve((a, True), b),
    lambda a, b: tchol.cho_solve_banded((a, True), b),
]
NUMERIC = "?bBhHiIlLqQefdgFDG"
NEAREST = {"e": "f", "g": "d", "G": "D"}  # NumPy refuses these


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("first", NUMERIC)
def test_the_result_has_the_type_that_the_twin_gives(first):
    a = np.eye(2, dtype=first)
    plain_a = a.astype(NEAREST.get(first, first))
    assert_close(tchol.cholesky(a), np.linalg.cholesky(plain_a))
    assert_close(tchol.cho_factor(a)[0], scipy.linalg.cho_factor(a)[0])
    for second in NUMERIC:
        b = np.ones(2, second)
        assert_close(tchol.solve(a, b), np.linalg.solve(plain_a, b.astype(NEAREST.get(second, second))))
        assert_close(tchol.cho_solve((a, True), b), scipy.linalg.cho_solve((a, True), b))


def test_array_likes():
    a = np.array([[4.0, 2], [2, 10]])

    class Holder:
        def __array__(self, dtype=None, copy=None):
            return a

    objects = [[fractions.Fraction(4), 2], [decimal.Decimal(2), np.float32(10)]]
    for like in [a.tolist(), ((4, 2), (2, 10)), list(a), memoryview(a), Holder(), objects]:
        assert tchol.cholesky(like).tolist() == [[2, 0], [1, 3]]
    assert a.tolist() == [[4, 2], [2, 10]]
    for entry in [2j, np.complex64(2j)]:
        assert tchol.cholesky(np.array([[4, 0], [entry, 10]], object)).tolist() == [[2, 0], [1j, 3]]


@pytest.mark.parametrize("function", ON_MATRICES)
@pytest.mark.parametrize(
    ("a", "words"),
    [
        ([["1", "0"], ["0", "1"]], "dtype <U1"),
        (np.array([["1", 0], [0, 1]], object), "str"),
        ([[1, None], [0, 1]], "NoneType"),
        (np.eye(2).astype("m8[s]"), "timedelta"),
        (scipy.sparse.csr_matrix(np.eye(2)), "dense.*csr_matrix"),
    ],
)
def test_what_is_not_numbers(function, a, words):
    with pytest.raises(TypeError, match=words):
        function(a)


@pytest.mark.parametrize("function", [*ON_MATRICES, lambda a: tchol.solve_triangular(a, np.ones(2))])
@pytest.mark.parametrize("shape", [(2,), (2, 3), (0, 2), (4, 3, 2)])
def test_what_is_not_square(function, shape):
    with pytest.raises(LinAlgError, match="square matrix, but has shape " + re.escape(str(shape))):
        function(np.ones(shape))


@pytest.mark.parametrize("function", ON_SYSTEMS)
def test_shapes_that_do_not_agree(function):
    with pytest.raises(ValueError, match=r"\(2, 2\) and b \(3,\) are incompatible"):
        function(np.eye(2), np.ones(3))
    with pytest.raises(ValueError, match="do not broadcast"):
        function(np.ones((3, 2, 2)), np.ones((4, 2, 1)))
    with pytest.raises(ValueError, match=r"b must be a vector or a matrix, but has shape \(\)"):
        function(np.eye(1), 1.0)


def test_other_bad_arguments():
    for trans in [3, -1, "X", None]:
        with pytest.raises(ValueError, match="trans must be"):
            tchol.solve_triangular(np.eye(2), np.ones(2), trans)
    with pytest.raises(ValueError, match="ab must be a band"):
        tchol.cholesky_banded(np.ones(3))
    with pytest.raises(ValueError, match="no diagonal"):
        tchol.solveh_banded(np.ones((0, 3)), np.ones(3))
    with pytest.raises(MemoryError):
        tchol.cholesky(np.broadcast_to(np.eye(2), (2**55, 2, 2)))


@pytest.mark.parametrize("function", ON_MATRICES)
@pytest.mark.parametrize("pivot", [0, -1])
def test_what_is_not_definite(function, pivot):
    with pytest.raises(LinAlgError, match="^Matrix is not positive definite at pivot 2, [^,]*$") as caught:
        function([[1, 0], [0, pivot]])
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.pivot, error.index) == (2, ())


@pytest.mark.parametrize("pivot", [np.nan, np.inf])
def test_a_pivot_that_is_not_finite(pivot):
    with pytest.raises(LinAlgError, match="pivot 2"):
        tchol.cholesky([[1, 0], [0, pivot]])


def test_the_matrix_of_a_stack_is_named():
    a, ab, b = definite(4, stack=(3, 1, 5)), np.ones((3, 1, 5, 1, 4)), random((2, 3, 6, 5, 4, 2))
    a[2, 0, 3, 2, 2] = ab[2, 0, 3, 0, 2] = 0
    for call in [
        lambda: tchol.cholesky(a),
        lambda: tchol.inv(a),
        lambda: tchol.solve(a, b),
        lambda: tchol.solve_triangular(a, b),
        lambda: tchol.cholesky_banded(ab),
        lambda: tchol.solveh_banded(ab, b),
        lambda: tchol.solveh_banded(ab, b[0, 0, 0, 0]),
    ]:
        with pytest.raises(LinAlgError, match=r"(pivot 3|singular.*diagonal 2).*in matrix \(2, 0, 3\) of") as caught:
            call()
        assert (caught.value.pivot, caught.value.index) == (3, (2, 0, 3))


def peak_bytes(function):
    tracemalloc.start()
    try:
        function()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("order", "CF")
def test_both_orders_are_read_in_place(order):
    a, b = np.array(definite(210), order=order)[:200, :200], random((200, 2))
    assert a.nbytes <= peak_bytes(lambda: tchol.cholesky(a)) < 1.1 * a.nbytes
    assert peak_bytes(lambda: tchol.cho_solve((a, True), b)) < 0.1 * a.nbytes


def test_nothing_leaks():
    a, b, bad = definite(3), random((3, 2)), -definite(3, stack=(2,))
    factor = tchol.Cholesky(a)

    def work():
        for matrix in [a, a.astype(np.float32), a.astype(object), bad, bad.swapaxes(1, 2), b, [[None]]]:
            calls = [(f, matrix) for f in [*ON_MATRICES, factor.solve, factor.update, factor.downdate]]
            for function, *arguments in calls + [(f, matrix, b) for f in ON_SYSTEMS]:
                try:
                    function(*arguments)
                except (ValueError, TypeError):
                    pass
        held = factor.L
        factor.insert(3, [0, 0, 0, 1])
        factor.delete(3)
        return held, factor.rcond(), factor.logdet(), factor.inv(), pickle.loads(pickle.dumps(factor))

    def counts():
        for _ in range(200):
            work()
        gc.collect()
        return np.array([sys.getallocatedblocks(), *map(sys.getrefcount, [a, b, bad, a.dtype, LinAlgError])])

    counts()
    before = counts()
    assert np.abs(counts() - before).max() < 150
