"""cholesky, solve and inv against NumPy's."""

import numpy as np
import pytest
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
    stack_pairs,
    stacks,
)
from hypothesis import given, settings
from hypothesis import strategies as st


@settings(max_examples=4 * settings().max_examples)
@given(orders, dtypes, stacks, forms, st.booleans())
def test_cholesky(n, dtype, stack, form, upper):
    a = definite(n, dtype, stack)
    given_a = FORMS[form](one_triangle(a, not upper))
    factor = tchol.cholesky(given_a, upper=upper)
    assert_close(adjoint(factor) if upper else factor, np.linalg.cholesky(a))
    np.testing.assert_array_equal(factor, one_triangle(factor, not upper, 0))
    np.testing.assert_array_equal(given_a, one_triangle(a, not upper))
    assert factor.flags.writeable


@settings(max_examples=4 * settings().max_examples)
@given(orders, dtypes, stack_pairs, forms, st.data())
def test_solve(n, dtype, stack_pair, form, data):
    a = definite(n, dtype, stack_pair[0])
    given_a, b = FORMS[form](one_triangle(a, True)), data.draw(right_sides(n, stack_pair[1]))
    kept_b = b.copy()
    assert_close(tchol.solve(given_a, b), solution(a, b))
    np.testing.assert_array_equal(given_a, one_triangle(a, True))
    np.testing.assert_array_equal(b, kept_b)


@given(orders, dtypes, stacks, forms)
def test_inv(n, dtype, stack, form):
    a = definite(n, dtype, stack)
    given_a = FORMS[form](one_triangle(a, True))
    inverse = tchol.inv(given_a)
    assert_close(inverse, np.linalg.inv(a))
    np.testing.assert_array_equal(inverse, adjoint(inverse))
    np.testing.assert_array_equal(given_a, one_triangle(a, True))


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(("count", "n"), [(40_001, 3), (1501, 12), (61, 70)])
def test_a_stack_of_many_pieces(dtype, count, n):
    a, b = definite(n, dtype, (count,)), random((count, n, 1), dtype)
    assert_close(tchol.cholesky(a), np.linalg.cholesky(a))
    assert_close(tchol.solve(a, b), np.linalg.solve(a, b))
    assert_close(tchol.inv(a), np.linalg.inv(a))
    a[[count - 3, count - 1], 1, 1] = -1
    for function in [tchol.cholesky, tchol.inv, lambda a: tchol.solve(a, b)]:
        with pytest.raises(np.linalg.LinAlgError) as caught:
            function(a)
        assert (caught.value.index, caught.value.pivot) == ((count - 3,), 2)


def test_views_that_repeat_a_matrix():
    a = np.broadcast_to(definite(4, stack=(3, 1)), (2, 3, 7, 4, 4))
    assert_close(tchol.cholesky(a), np.linalg.cholesky(a))
    assert_close(tchol.solve(a, np.broadcast_to(1.0, (4,))), solution(a, np.ones(4)))


@pytest.mark.parametrize("dtype", [np.float64, np.complex128])
@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("smallest", [1, 1e-11], ids=["refined", "beyond single precision"])
def test_a_large_solve_has_the_backward_error_of_double(dtype, order, smallest):
    n = 700
    x = random((n, 40), dtype)
    a = np.array(x @ adjoint(x) + smallest * np.eye(n), order=order)
    kept = a.copy()
    for b in [random((n,), dtype), random((n, 2), dtype)]:
        x = tchol.solve(a, b)
        assert np.abs(a @ x - b).max() < n**0.5 * np.finfo(dtype).eps * np.linalg.norm(a, 1) * np.abs(x).max()
    np.testing.assert_array_equal(a, kept)
    a[600, 600] = -1
    with pytest.raises(np.linalg.LinAlgError, match="pivot 601"):
        tchol.solve(a, b)


def test_the_class_of_an_argument_is_kept():
    class Tagged(np.ndarray):
        pass

    a, b = definite(3), random((3, 2))
    assert type(tchol.cholesky(a.view(Tagged))) is Tagged
    assert type(tchol.inv(a.view(Tagged))) is Tagged
    assert type(tchol.solve(a, b.view(Tagged))) is Tagged
    assert type(tchol.solve(a.view(Tagged), b)) is np.ndarray
    assert type(tchol.cho_factor(a.view(Tagged))[0]) is np.ndarray
