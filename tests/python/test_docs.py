"""The examples print what they say."""

import doctest
import importlib.metadata
import subprocess
import sys
from pathlib import Path

import numpy as np
import tchol

DOCS = Path(__file__).parents[2] / "docs"


def test_docstrings():
    failed, attempted = doctest.testmod(tchol, globs={"np": np, "tchol": tchol})
    assert attempted and not failed


def test_the_page():
    failed, attempted = doctest.testfile(str(DOCS / "python.md"), module_relative=False)
    assert attempted and not failed


def test_the_example():
    output = subprocess.check_output([sys.executable, DOCS / "examples/solve.py"], text=True)
    assert output.startswith("x = [1. 2. 3.]\n")
    assert output.endswith("every forecast was within 0.001\n")


def test_there_is_one_version():
    assert tchol.__version__ == importlib.metadata.version("tchol")
