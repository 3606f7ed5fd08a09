"""Threads, child processes, and python -m tchol."""

import multiprocessing
import os
import re
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import joblib
import numpy as np
import pytest
import tchol
import threadpoolctl
from arrays import assert_close, definite


def python(*arguments, cwd=None, **variables):
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("TCHOL_", "OMP_"))}
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, env=environment | variables, cwd=cwd, capture_output=True, text=True, check=False)


def threads_used(code, *options, **variables):
    """The threads that each call took. The code has f, which factors a large matrix."""
    start = "import numpy as np, tchol, threadpoolctl\nf = lambda: tchol.cholesky(np.eye(900) + 1)\n"
    result = python(*options, "-c", start + code, TCHOL_VERBOSE="1", **variables)
    assert result.returncode == 0, result.stderr
    return [int(count) for count in re.findall(r"potrf\w* .* threads=(\d+)", result.stderr)]


def test_threadpoolctl_sees_it():
    (info,) = (library for library in threadpoolctl.threadpool_info() if library["internal_api"] == "tchol")
    assert (info["prefix"], info["version"], info["num_threads"]) == (
        "libtchol",
        tchol.__version__,
        tchol.get_num_threads(),
    )
    assert Path(info["filepath"]).parent == Path(tchol.__file__).resolve().parent


@pytest.mark.parametrize("limits", ["1", "1, 'blas'", "{'libtchol': 1}"])
def test_threadpoolctl_limits_every_python_thread(limits):
    code = f"""
import threading
f()
with threadpoolctl.threadpool_limits({limits}):
    f()
    thread = threading.Thread(target=f)
    thread.start()
    thread.join()
f()
"""
    assert threads_used(code, TCHOL_NUM_THREADS="3") == [3, 1, 1, 3]


def test_after_a_limit_the_count_follows_the_program_again():
    code = """
import os
with threadpoolctl.threadpool_limits(os.cpu_count() + 1):
    f()
os.sched_setaffinity(0, list(os.sched_getaffinity(0))[:1])
f()
"""
    during, after = threads_used(code)
    assert during > after == 1


def test_threadpoolctl_limits_the_drop_in():
    code = """
assert [library["internal_api"] for library in threadpoolctl.threadpool_info()].count("tchol") == 1
with threadpoolctl.threadpool_limits(1):
    np.linalg.cholesky(np.eye(900) + 1)
"""
    assert threads_used(code, "-m", "tchol") == [1]


def test_set_num_threads():
    code = "f(); tchol.set_num_threads(2); f(); assert tchol.get_num_threads() == 2; tchol.set_num_threads(0); f()"
    assert threads_used(code, OMP_NUM_THREADS="1") == [1, 2, 1]
    for threads in [-1, 5000]:
        with pytest.raises(ValueError, match="from 0 to 4096"):
            tchol.set_num_threads(threads)


def test_it_needs_only_numpy():
    code = (
        "import sys; sys.modules['threadpoolctl'] = sys.modules['scipy'] = None; import tchol; print(tchol.inv([[4]]))"
    )
    assert python("-c", code).stdout == "[[0.25]]\n"


def test_a_long_call_releases_the_gil():
    """With no switch by the clock, the other thread runs only if a call lets it."""
    a, go, ran = definite(300), threading.Event(), []
    other = threading.Thread(target=lambda: ran.append(go.wait()))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        other.start()
        go.set()
        released = any(tchol.cholesky(a).size and ran for _ in range(2000))
    finally:
        sys.setswitchinterval(interval)
    other.join()
    assert released


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_multiprocessing(method):
    a = definite(700)
    factor = tchol.cholesky(a)  # the parent has its threads when it forks
    with multiprocessing.get_context(method).Pool(2) as pool:
        for result in pool.map_async(tchol.Cholesky, [a] * 2).get(300):
            np.testing.assert_array_equal(result.L, factor)
        with pytest.raises(np.linalg.LinAlgError, match="pivot 1"):
            pool.apply_async(tchol.cholesky, [-a]).get(300)


@pytest.mark.parametrize("backend", ["loky", "threading"])
def test_joblib(backend):
    """The factor is large enough that loky passes it as a read-only map."""
    a = definite(400)
    f = tchol.Cholesky(a)
    for x in joblib.Parallel(2, backend=backend, timeout=300)(joblib.delayed(f.solve)(a) for _ in range(4)):
        assert_close(x, np.eye(400))


def test_a_joblib_worker_keeps_to_its_share():
    with joblib.parallel_config("loky", inner_max_num_threads=1):
        assert joblib.Parallel(2)([joblib.delayed(tchol.get_num_threads)()]) == [1]


def test_the_description():
    result = python("-m", "tchol", TCHOL_KERNELS="portable", TCHOL_NUM_THREADS="3")
    assert result.stdout.startswith(f"tchol {tchol.__version__}\nkernels: portable\nthreads: 3\n")
    assert re.findall(r"(\w+) \S+: the drop-in reaches it", result.stdout) == ["NumPy", "SciPy"]
    assert (result.returncode, result.stderr) == (0, "")
    assert python("-m", "tchol", "--help").stdout.startswith("usage: ")


SCRIPT = """
import sys, numpy, scipy.linalg
numpy.linalg.cholesky(numpy.eye(71))
scipy.linalg.cho_factor(numpy.eye(72))
print(__name__, sys.argv[1:], sys.flags.optimize, sys.warnoptions)
sys.exit(7)
"""


@pytest.mark.parametrize(
    "command",
    [
        ["-O", "-W", "once", "-m", "tchol", "script.py"],
        ["-Wonce", "-Om", "tchol", "-m", "script"],
        ["-W", "once", "-Omtchol", "-c", SCRIPT],
    ],
)
def test_code_runs_under_the_drop_in(tmp_path, command):
    (tmp_path / "script.py").write_text(SCRIPT)
    result = python(*command, "--help", "a b", cwd=tmp_path, TCHOL_VERBOSE="1")
    assert (result.returncode, result.stdout) == (7, "__main__ ['--help', 'a b'] 1 ['once']\n")
    assert re.findall(r"tchol: dpotrf n=(\d+)", result.stderr) == ["71", "72"]


@pytest.fixture
def moved_package(tmp_path):
    return shutil.copytree(Path(tchol.__file__).parent, tmp_path / "a folder" / "tchol")


def test_a_path_with_a_space_and_another_preload(moved_package):
    code = "import os, numpy; numpy.linalg.cholesky(numpy.eye(71)); print(os.environ['LD_PRELOAD'])"
    result = python("-m", "tchol", "-c", code, cwd=moved_package.parent, TCHOL_VERBOSE="1", LD_PRELOAD="libm.so.6")
    assert result.stdout == "libtchol_lapack.so.0:libm.so.6\n"
    assert result.stderr.startswith("tchol: dpotrf n=71")


def test_the_description_notices_a_drop_in_that_does_nothing(moved_package):
    shutil.copy(moved_package / "libtchol.so.0", moved_package / "libtchol_lapack.so.0")
    result = python("-m", "tchol", cwd=moved_package.parent)
    assert (result.returncode, result.stdout.count("does not reach")) == (1, 2)


def test_solve_takes_the_mixed_path_for_a_large_system_with_few_columns():
    code = """
import numpy as np, tchol
for n, columns, dtype in [(900, 1, "d"), (900, 2, "D"), (900, 50, "d"), (900, 1, "f"), (100, 1, "d")]:
    tchol.solve(np.eye(n, dtype=dtype), np.ones((n, columns), dtype))
"""
    calls = re.findall(r"tchol: (\w+(?:posv|potrs))", python("-c", code, TCHOL_VERBOSE="1").stderr)
    assert calls == ["dsposv", "zcposv", "dpotrs", "spotrs", "dpotrs"]
