"""Solves a system from Python, through ctypes alone.   python3 solve.py [path/to/libtchol.so]

A NumPy array in C order goes the same way, as `array.ctypes.data`.
"""

import sys
from ctypes import CDLL, c_char, c_char_p, c_double, c_int, c_int64, c_void_p

ROW_MAJOR = 101

tchol = CDLL(sys.argv[1] if len(sys.argv) > 1 else "libtchol.so.0")
tchol.tchol_dposv.argtypes = [c_int, c_char, c_int64, c_int64, c_void_p, c_int64, c_void_p, c_int64]
tchol.tchol_strerror.restype = c_char_p


def solve(matrix: list[list[float]], right_side: list[float]) -> list[float]:
    n = len(right_side)
    a = (c_double * (n * n))(*(entry for row in matrix for entry in row))
    x = (c_double * n)(*right_side)
    info = tchol.tchol_dposv(ROW_MAJOR, b"L", n, 1, a, n, x, 1)
    if info != 0:
        raise ValueError(f"{tchol.tchol_strerror(info).decode()} ({info})")
    return list(x)


print("x =", solve([[4, 2, 0], [2, 5, 2], [0, 2, 5]], [8, 18, 19]))
