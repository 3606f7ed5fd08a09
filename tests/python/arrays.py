"""Matrices for the tests, in every form that memory can give them."""

import numpy as np
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, mutually_broadcastable_shapes

DTYPES = [np.float32, np.float64, np.complex64, np.complex128]


def random(shape, dtype=np.float64, seed=0):
    parts = np.random.default_rng(seed).uniform(-1, 1, (2, *shape))
    return (parts[0] + 1j * parts[1] if np.dtype(dtype).kind == "c" else parts[0]).astype(dtype)


def transpose(a):
    return a.swapaxes(-1, -2)


def adjoint(a):
    return transpose(a).conj()


def definite(n, dtype=np.float64, stack=(), seed=0):
    """Exactly Hermitian, and well conditioned."""
    x = random((*stack, n, n), dtype, seed)
    return np.ascontiguousarray(x + adjoint(x) + (5 * n**0.5 + 1) * np.eye(n), dtype)


def one_triangle(a, lower, filler=np.nan):
    kept = np.tri(a.shape[-1], dtype=bool)
    return np.where(kept if lower else kept.T, a, np.array(filler, a.dtype))


def band_of(a, diagonals, lower):
    n = a.shape[-1]
    ab = np.zeros((*a.shape[:-2], diagonals + 1, n), a.dtype)
    for d in range(min(diagonals + 1, n)):
        if lower:
            ab[..., d, : n - d] = np.diagonal(a, -d, -2, -1)
        else:
            ab[..., diagonals - d, d:] = np.diagonal(a, d, -2, -1)
    return ab


def filled(target, a):
    target[...] = a
    return target


def padded(a):
    return filled(np.full([size + 3 for size in a.shape], np.nan, a.dtype)[tuple(slice(1, -2) for _ in a.shape)], a)


def by_columns(form):
    return lambda a: transpose(form(np.ascontiguousarray(transpose(a)))) if a.ndim > 1 else form(a)


def read_only(a):
    a = a.copy()
    a.flags.writeable = False
    return a


def in_records(a):
    """Rows that are aligned, though for a complex type not a whole number of entries apart."""
    return filled(np.zeros(a.shape[:-1], [("row", a.dtype, a.shape[-1:]), ("pad", a.real.dtype)])["row"], a)


FORMS = {
    "C": np.copy,
    "Fortran": lambda a: np.array(a, order="F"),
    "columns": by_columns(np.copy),
    "padded": padded,
    "padded columns": by_columns(padded),
    "stepped": lambda a: np.repeat(a, 2, axis=-1)[..., ::2],
    "reversed": lambda a: np.flip(np.flip(a).copy()),
    "first axis reversed": lambda a: a[::-1].copy()[::-1],
    "swapped bytes": lambda a: a.astype(a.dtype.newbyteorder()),
    "unaligned": lambda a: filled(np.zeros(a.nbytes + 1, np.uint8)[1:].view(a.dtype).reshape(a.shape), a),
    "in records": in_records,
    "read-only": read_only,
}

forms = st.sampled_from(list(FORMS))
dtypes = st.sampled_from(DTYPES)
orders = st.integers(0, 9) | st.sampled_from([16, 17, 25, 70])
stacks = st.just(()) | array_shapes(min_dims=1, max_dims=3, min_side=0, max_side=5)
stack_pairs = st.just(((), ())) | mutually_broadcastable_shapes(num_shapes=2, max_dims=3, max_side=5).map(
    lambda shapes: shapes.input_shapes
)


@st.composite
def right_sides(draw, n, stack=()):
    columns = draw(st.sampled_from([None, 0, 1, 2, 5, 13]))
    return FORMS[draw(forms)](random((n,) if columns is None else (*stack, n, columns), draw(dtypes), seed=1))


def assert_close(actual, expected, dtype=None):
    """The same shape and type, and equal to some hundred roundings of the largest entry."""
    assert (actual.shape, actual.dtype) == (expected.shape, dtype or expected.dtype)
    tolerance = 200 * np.finfo(actual.dtype).eps * np.abs(expected).max(initial=0)
    np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance, equal_nan=False)


def solution(a, b):
    """NumPy's, with the meaning that NumPy 2 gives to b's dimensions."""
    columns = (b[:, None] if b.ndim == 1 else b).copy()  # NumPy's solve misreads strides of a fraction of an entry
    x = np.linalg.solve(
        a, np.broadcast_to(columns, np.broadcast_shapes(a.shape[:-2], b.shape[:-2]) + columns.shape[-2:])
    )
    return x[..., 0] if b.ndim == 1 else x
