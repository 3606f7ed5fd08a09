"""The functions that have SciPy's names, against SciPy's."""

import inspect

import numpy as np
import pytest
import scipy.linalg
import tchol
from arrays import (
    DTYPES,
    FORMS,
    adjoint,
    assert_close,
    band_of,
    definite,
    dtypes,
    forms,
    one_triangle,
    orders,
    random,
    right_sides,
    solution,
    stack_pairs,
    transpose,
)
from hypothesis import given, settings
from hypothesis import strategies as st

NAMES = ["cho_factor", "cho_solve", "solve_triangular", "cholesky_banded", "cho_solve_banded", "solveh_banded"]
flags = st.booleans()
many = settings(max_examples=4 * settings().max_examples)


@pytest.mark.parametrize("name", NAMES)
def test_the_signature_is_scipys(name):
    ours, theirs = (inspect.signature(getattr(module, name)).parameters.values() for module in (tchol, scipy.linalg))
    assert [(p.name, p.kind, p.default) for p in ours] == [(p.name, p.kind, p.default) for p in theirs]


def assert_kept_unless(overwrite, array, kept):
    if not (overwrite and array.flags.writeable):
        np.testing.assert_array_equal(array, kept)


@many
@given(orders, dtypes, stack_pairs, forms, forms, flags, flags, flags, st.data())
def test_cho_factor_and_cho_solve(n, dtype, stack_pair, form, factor_form, lower, overwrite, check, data):
    a = definite(n, dtype, stack_pair[0])
    kept_a = one_triangle(a, lower, 7 if check else np.nan)
    given_a, b = FORMS[form](kept_a), data.draw(right_sides(n, stack_pair[1]))
    c, said_lower = tchol.cho_factor(given_a, lower, overwrite, check)
    factor = one_triangle(c, lower, 0) if lower else adjoint(one_triangle(c, lower, 0))
    assert said_lower is lower
    assert_close(factor, np.linalg.cholesky(a))
    assert_kept_unless(overwrite, given_a, kept_a)

    kept_b = b.copy()
    x = tchol.cho_solve((FORMS[factor_form](c), lower), b, overwrite, check)
    assert_close(x, solution(factor.astype(x.dtype) @ adjoint(factor), kept_b), np.result_type(a, b))
    assert_kept_unless(overwrite, b, kept_b)


@many
@given(orders, dtypes, stack_pairs, forms, st.sampled_from([0, 1, 2, "N", "T", "C"]), flags, flags, flags, st.data())
def test_solve_triangular(n, dtype, stack_pair, form, trans, lower, unit, overwrite, data):
    a = random((*stack_pair[0], n, n), dtype)
    a = (a / max(n, 1) + np.eye(n) * a / np.abs(a) * 2).astype(dtype)
    given_a, b = FORMS[form](one_triangle(a, lower)), data.draw(right_sides(n, stack_pair[1]))
    triangle = one_triangle(np.where(np.eye(n) * unit, dtype(1), a), lower, 0)
    matrix = triangle if trans in (0, "N") else transpose(triangle) if trans in (1, "T") else adjoint(triangle)
    kept_b = b.copy()
    assert_close(tchol.solve_triangular(given_a, b, trans, lower, unit, overwrite, False), solution(matrix, kept_b))
    assert_kept_unless(overwrite, b, kept_b)


@many
@given(orders, st.sampled_from([0, 1, 2, 5, 20]), dtypes, stack_pairs, forms, flags, flags, flags, st.data())
def test_bands(n, diagonals, dtype, stack_pair, form, lower, overwrite_ab, overwrite_b, data):
    a = np.triu(np.tril(definite(n, dtype, stack_pair[0]), diagonals), -diagonals)
    kept_ab, b = band_of(a, diagonals, lower), data.draw(right_sides(n, stack_pair[1]))
    ab, kept_b = FORMS[form](kept_ab), b.copy()
    assert_close(tchol.solveh_banded(ab, b, overwrite_ab, overwrite_b, lower), solution(a, kept_b))
    assert_kept_unless(overwrite_ab, ab, kept_ab)
    assert_kept_unless(overwrite_b, b, kept_b)

    ab, factor = FORMS[form](kept_ab), np.linalg.cholesky(a)
    expected = band_of(factor if lower else adjoint(factor), diagonals, lower)
    assert_close(tchol.cholesky_banded(ab, overwrite_ab, lower), expected)
    assert_kept_unless(overwrite_ab, ab, kept_ab)

    cb, b = FORMS[form](expected), kept_b.copy()
    x = tchol.cho_solve_banded((cb, lower), b, overwrite_b)
    assert_close(x, solution(factor.astype(x.dtype) @ adjoint(factor), kept_b))
    np.testing.assert_array_equal(cb, expected)
    assert_kept_unless(overwrite_b, b, kept_b)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("lower", [False, True])
@pytest.mark.parametrize(("maker", "user"), [(tchol, scipy.linalg), (scipy.linalg, tchol)])
def test_factors_pass_between_the_two(dtype, lower, maker, user):
    a, b = np.triu(np.tril(definite(30, dtype), 3), -3), random((30, 2), dtype)
    ab, x = band_of(a, 3, lower), np.linalg.solve(a, b)
    assert_close(user.cho_solve(maker.cho_factor(a, lower), b), x)
    assert_close(user.cho_solve_banded((maker.cholesky_banded(ab, lower=lower), lower), b), x)
    assert_close(user.solveh_banded(ab, b, lower=lower), x)


def test_lower_may_be_an_array_as_scipy_gives_for_a_stack():
    a, b = definite(3, stack=(2,)), random((3,))
    for lower in [False, True]:
        assert_close(tchol.cho_solve([tchol.cho_factor(a, lower)[0], np.array([lower] * 2)], b), solution(a, b))
    with pytest.raises(ValueError, match="same for every matrix"):
        tchol.cho_solve((a, np.array([True, False])), b)


def test_cho_factor_takes_a_number():
    assert tchol.cho_factor(4)[0].tolist() == tchol.cho_factor([4])[0].tolist() == [[2]]


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("form", ["C", "Fortran", "padded", "padded columns"])
def test_overwriting_needs_no_copy(dtype, form):
    def fresh(array):
        return FORMS[form](array)

    a, b = definite(6, dtype), random((6, 3), dtype)
    ab = band_of(a, 5, False)
    c, cb = fresh(a), fresh(ab)
    assert tchol.cho_factor(c, overwrite_a=True)[0] is c
    np.testing.assert_array_equal(np.tril(c, -1), np.tril(a, -1))
    assert tchol.cholesky_banded(cb, overwrite_ab=True) is cb
    for function, first in [
        (tchol.cho_solve, (c, False)),
        (tchol.solve_triangular, c),
        (tchol.cho_solve_banded, (cb, False)),
        (tchol.solveh_banded, fresh(ab)),
    ]:
        for x in [fresh(b), b[:, 0].copy()]:
            assert function(first, x, overwrite_b=True) is x


def test_a_wide_band_is_factored_into_the_order_that_solves_fastest():
    ab = band_of(definite(30), 9, False)
    assert tchol.cholesky_banded(ab).flags.f_contiguous
    assert tchol.cholesky_banded(ab, overwrite_ab=True) is ab


def test_b_is_not_overwritten_if_it_is_also_the_matrix():
    a = np.triu(definite(20))
    assert_close(tchol.solve_triangular(a, a, overwrite_b=True), np.eye(20))


def test_a_stack_whose_matrices_share_memory_is_not_overwritten():
    a = definite(3)
    repeated = np.lib.stride_tricks.as_strided(a.copy(), (6, 3, 3), (0, *a.strides))
    assert_close(np.tril(tchol.cho_factor(repeated, True, True)[0]), np.linalg.cholesky(np.array([a] * 6)))


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("form", ["C", "padded", "padded columns"])
@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
def test_check_finite_sees_every_entry(dtype, form, bad):
    a, b = definite(3, dtype, (2,)), random((2, 3, 2), dtype)
    calls = [
        lambda a, b: tchol.cho_solve((a, True), b),
        lambda a, b: tchol.cho_solve_banded((a, True), b),
        tchol.solve_triangular,
        tchol.solveh_banded,
    ]

    def spoiled(array):
        for part in range(array.view(array.real.dtype).size):
            copy = array.copy()
            copy.view(array.real.dtype).flat[part] = bad
            yield FORMS[form](copy)

    for call in [*calls, lambda a, _: tchol.cho_factor(a), lambda a, _: tchol.cholesky_banded(a)]:
        for bad_a in spoiled(a):
            with pytest.raises(ValueError, match="infs or NaNs, but (a|ab|c|cb) does"):
                call(bad_a, b)
    for call in calls:
        for bad_b in spoiled(b):
            with pytest.raises(ValueError, match="infs or NaNs, but b does"):
                call(a, bad_b)


@pytest.mark.parametrize("dtype", DTYPES)
def test_check_finite_passes_the_ends_of_the_range(dtype):
    b = np.array([np.finfo(dtype).max, -np.finfo(dtype).max, -0.0, np.finfo(dtype).tiny / 4], dtype)
    np.testing.assert_array_equal(tchol.solve_triangular(np.eye(4, dtype=dtype), b), b)


def test_without_check_finite_a_nan_spreads():
    assert np.isnan(tchol.cho_solve(tchol.cho_factor(definite(3)), [1, np.nan, 1], check_finite=False)).all()
