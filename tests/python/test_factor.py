"""The class Cholesky."""

import copy
import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import scipy.linalg
import tchol
from arrays import (
    DTYPES,
    FORMS,
    adjoint,
    assert_close,
    definite,
    dtypes,
    forms,
    one_triangle,
    orders,
    random,
    right_sides,
    solution,
    stacks,
)
from hypothesis import given
from hypothesis import strategies as st
from numpy.linalg import LinAlgError


def assert_is_factor_of(f, a):
    assert (f.shape, f.dtype) == (a.shape, a.dtype)
    assert_close(f.L, np.linalg.cholesky(a))
    assert_close(f.inv(), np.linalg.inv(a))
    assert f.logdet() == pytest.approx(np.linalg.slogdet(a)[1], rel=1e-4)
    if len(a):
        pocon = scipy.linalg.get_lapack_funcs("pocon", (a,))
        assert f.rcond() == pytest.approx(pocon(f.L, np.linalg.norm(a, 1), "L")[0], rel=1e-3)


@given(orders, dtypes, forms, stacks, st.data())
def test_uses(n, dtype, form, stack, data):
    a, b = definite(n, dtype), data.draw(right_sides(n, stack))
    f, kept_b = tchol.Cholesky(FORMS[form](one_triangle(a, True))), b.copy()
    assert_is_factor_of(f, a)
    factor = f.L.astype(np.result_type(a, b))
    assert_close(f.solve(b), solution(factor @ adjoint(factor), b))
    assert_close(f.whiten(b), solution(factor, b))
    assert_close(f.correlate(b), factor @ b)
    np.testing.assert_array_equal(b, kept_b)
    assert f.added == 0


@given(orders, dtypes, forms, st.data())
def test_changes(n, dtype, form, data):
    """A is always some rows and columns of `whole`."""
    whole, rows, unused = definite(n + 80, dtype), list(range(n)), iter(range(n, n + 80))
    f, held = tchol.Cholesky(FORMS[form](whole[:n, :n])), []
    for seed, change in enumerate(
        data.draw(st.lists(st.sampled_from(["update", "downdate", "insert", "delete"]), max_size=8))
    ):
        k, first = data.draw(st.sampled_from([0, 1, 1, 2, 9])), data.draw(st.integers(0, len(rows)))
        if data.draw(st.booleans()):
            held.append((f.L, f.L.copy()))
        if change == "delete":
            k = min(k, len(rows) - first)
            f.delete(first, k)
            del rows[first : first + k]
        else:
            if change == "insert":
                rows[first:first] = [next(unused) for _ in range(k)]
                x = whole[np.ix_(rows, rows[first : first + k])]
            else:
                everywhere = random((n + 80, k), dtype, seed) / 8
                whole += (1 if change == "update" else -1) * everywhere @ adjoint(everywhere)
                x = everywhere[rows]
            given_x = FORMS[data.draw(forms)](x[:, 0] if k == 1 and data.draw(st.booleans()) else x)
            getattr(f, change)(*[first] * (change == "insert"), given_x)
            np.testing.assert_array_equal(given_x.reshape(x.shape), x)
        assert_is_factor_of(f, whole[np.ix_(rows, rows)])
    for view, values in held:
        np.testing.assert_array_equal(view, values)


def test_changes_are_in_place():
    def address():
        return f.L.ctypes.data

    f = tchol.Cholesky(np.eye(50))
    f.insert(50, np.eye(51)[50])
    first = address()
    for change in [lambda: f.update(np.ones(51)), lambda: f.delete(0), lambda: f.insert(50, np.eye(51)[50])]:
        change()
        assert address() == first


def test_x_may_be_the_factor_itself():
    a = definite(20)
    f = tchol.Cholesky(a)
    f.update(f.L)
    assert_is_factor_of(f, 2 * a)


def test_the_factor_cannot_be_written():
    with pytest.raises(ValueError, match="read-only"):
        tchol.Cholesky(np.eye(2)).L[0, 0] = 0


@pytest.mark.parametrize(
    ("change", "error", "words"),
    [
        (lambda f: f.downdate([0, 9, 0]), LinAlgError, "not positive definite at pivot 2; the factor is unchanged"),
        (lambda f: f.update([0, np.nan, 0]), LinAlgError, "unchanged"),
        (lambda f: f.insert(1, [9, 1, 9, 9]), LinAlgError, "unchanged"),
        (lambda f: f.update(np.ones(4)), ValueError, "x must have 3 rows, but has 4"),
        (lambda f: f.update(np.ones((2, 3, 1))), ValueError, "not a stack"),
        (lambda f: f.update([1j, 0, 0]), TypeError, "complex"),
        (lambda f: f.insert(0, np.ones((4, 2))), ValueError, "x must have 5 rows"),
        (lambda f: f.insert(4, np.ones(4)), ValueError, "first must be from 0 to 3"),
        (lambda f: f.insert(-1, np.ones(4)), ValueError, "first must be from 0 to 3"),
        (lambda f: f.delete(3), ValueError, "cannot delete"),
        (lambda f: f.delete(-1), ValueError, "cannot delete"),
        (lambda f: f.delete(1, -1), ValueError, "cannot delete"),
        (lambda f: f.delete(2**63 - 1, 2**63 - 1), ValueError, "cannot delete"),
        (lambda f: f.delete(1.0), TypeError, "integer"),
    ],
)
def test_a_change_that_fails_leaves_the_factor(change, error, words):
    f = tchol.Cholesky(definite(3))
    before = f.L.copy()
    with pytest.raises(error, match=words):
        change(f)
    np.testing.assert_array_equal(f.L, before)


@pytest.mark.parametrize("dtype", DTYPES)
def test_jitter(dtype):
    a = np.array([[100, 0], [0, -0.01]], dtype)
    f = tchol.Cholesky(a, jitter=1e-2)
    assert 0.01 < f.added <= 0.12
    assert_is_factor_of(f, (a + f.added * np.eye(2)).astype(dtype))
    with pytest.raises(LinAlgError, match="pivot 2"):
        tchol.Cholesky(a, 1e-4)


def test_bad_arguments():
    for jitter in [-1, np.nan]:
        with pytest.raises(ValueError, match="jitter must be 0 or more"):
            tchol.Cholesky(np.eye(2), jitter)
    with pytest.raises(LinAlgError, match="one matrix"):
        tchol.Cholesky(definite(2, stack=(3,)))


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_rcond_does_not_depend_on_the_scale(scale):
    a = definite(5, np.complex128)
    assert tchol.Cholesky(scale * a).rcond() == pytest.approx(tchol.Cholesky(a).rcond())


def pickled(protocol):
    return lambda f: pickle.loads(pickle.dumps(f, protocol))


def pickled_out_of_band(f):
    buffers = []
    return pickle.loads(pickle.dumps(f, 5, buffer_callback=buffers.append), buffers=buffers)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("clone", [copy.copy, copy.deepcopy, pickled_out_of_band, *map(pickled, [0, 2, 5])])
def test_a_clone_is_equal_and_independent(dtype, order, clone):
    a = definite(6, dtype)
    f = tchol.Cholesky(np.array(a, order=order))
    for first in range(2):
        other = clone(f)
        np.testing.assert_array_equal(other.L, f.L)
        other.delete(0)
        assert_is_factor_of(other, a[first + 1 :, first + 1 :])
        assert_is_factor_of(f, a[first:, first:])
        f.delete(0)


def test_a_pickle_of_format_1_loads():
    f = pickle.loads(Path(__file__).with_name("format1.pickle").read_bytes())
    assert_is_factor_of(f, np.array([[4.0, 2], [2, 10]]))
    assert f.added == 0


def test_the_state_of_format_1():
    state = {"version": 1, "L": np.array([[2, 0], [1, 3]], ">f4"), "added": 0.5, "norm": 12.0}
    f = tchol.Cholesky.__new__(tchol.Cholesky)
    f.__setstate__(state)
    assert_is_factor_of(f, np.array([[4, 2], [2, 10]], np.float32))
    np.testing.assert_equal(f.__getstate__(), state)
    with pytest.raises(ValueError, match="format 2"):
        f.__setstate__({"version": 2})


def test_threads_share_a_factor():
    """Each reader sees A plus a whole number of x x'."""
    n, changes = 200, 60
    a, x = definite(n), random((n,))
    f = tchol.Cholesky(a)

    def read():
        factor = f.L
        seen = factor @ factor.T
        assert_close(seen, a + round((seen - a)[0, 0] / x[0] ** 2) * np.outer(x, x))

    with ThreadPoolExecutor(4) as pool:
        for task in [pool.submit(work) for work in [read, lambda: f.update(x)] * changes]:
            task.result()
    assert_close(f.L @ f.L.T, a + changes * np.outer(x, x))
