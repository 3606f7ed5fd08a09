"""usage: python -m tchol [script.py | -m module | -c command] [arguments]

Runs unedited Python code with tchol in place of LAPACK's Cholesky routines.
With no arguments, it describes this installation, and checks that the drop-in reaches NumPy and SciPy.
"""

import importlib.util
import os
import subprocess
import sys
from pathlib import Path

from . import __version__, _core, get_num_threads

DROP_IN = Path(__file__).resolve().with_name("libtchol_lapack.so.0")
PROBES = {"NumPy": "numpy", "SciPy": "scipy"}


def put_first(environment: dict[str, str], variable: str, value: str) -> None:
    environment[variable] = ":".join(filter(None, [value, environment.get(variable)]))


def preloading() -> dict[str, str]:
    """This environment, with the drop-in."""
    if not DROP_IN.exists():
        sys.exit("tchol: there is no drop-in for this system")
    if ":" in str(DROP_IN):
        sys.exit(f"tchol: the loader cannot preload a path with a colon in it: {DROP_IN}")
    environment = dict(os.environ)
    if " " in str(DROP_IN):  # LD_PRELOAD is split at spaces, and LD_LIBRARY_PATH is not
        put_first(environment, "LD_LIBRARY_PATH", str(DROP_IN.parent))
        put_first(environment, "LD_PRELOAD", DROP_IN.name)
    else:
        put_first(environment, "LD_PRELOAD", str(DROP_IN))
    return environment


def interpreter() -> list[str]:
    """This Python, with the options that came before `-m tchol`."""
    options = sys.orig_argv[1 : len(sys.orig_argv) - len(sys.argv) + 1]
    if options and not options[-1].startswith("-"):
        options.pop()  # the module's name
    joined = options.pop().partition("m")[0] if options else "-"  # as in -um
    return [sys.executable, *options, *([joined] if joined != "-" else [])]


def check(name: str, package: str) -> bool:
    """Prints whether the drop-in reaches the package. False if it is installed, and not reached."""
    if importlib.util.find_spec(package) is None:
        print(f"{name}: not installed")
        return True
    code = f"import numpy, {package}.linalg; {package}.linalg.cholesky(numpy.eye(99) + 1); print({package}.__version__)"
    environment = preloading() | {"TCHOL_VERBOSE": "1"}
    probe = subprocess.run([*interpreter(), "-c", code], env=environment, capture_output=True, text=True, check=False)
    if probe.returncode != 0:
        print(f"{name}: the check failed\n{probe.stderr}")
        return False
    reached = "tchol: dpotrf" in probe.stderr
    verdict = "reaches it" if reached else "does not reach it: its LAPACK is linked statically, or has other names"
    print(f"{name} {probe.stdout.strip()}: the drop-in {verdict}")
    return reached


def describe() -> int:
    print(f"tchol {__version__}\nkernels: {_core.kernels()}\nthreads: {get_num_threads()}")
    if not DROP_IN.exists():
        print("drop-in: none for this system")
        return 0
    print(f"drop-in: {DROP_IN}")
    reached = [check(name, package) for name, package in PROBES.items()]
    return 0 if all(reached) else 1


def main() -> int:
    arguments = sys.argv[1:]
    if not arguments:
        return describe()
    if arguments[0] in ("-h", "--help"):
        print(__doc__, end="")
        return 0
    if arguments[0] in ("-V", "--version"):
        print(f"tchol {__version__}")
        return 0
    os.execve(sys.executable, [*interpreter(), *arguments], preloading())


if __name__ == "__main__":
    sys.exit(main())
