"""Times whole jobs in programs that know nothing of tchol, without and with libtchol_lapack preloaded.

A program in jobs/ takes a size and a number of passes. It makes its data and does one pass that is not timed. It prints
the mean seconds of the passes that follow, and then the numbers of its answer.
"""

import argparse
import importlib.util
import math
import os
import re
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

BENCH = Path(__file__).resolve().parent
TOLERANCE = 1e-8  # of the answer's largest number


@dataclass(frozen=True)
class Job:
    program: str
    size: int
    needs: str  # a Python module, a command or a C library
    is_default: bool = True


JOBS = {
    "gp": Job("gaussian_process.py", 1000, "sklearn"),
    "solve": Job("dense_solve.py", 2000, "scipy"),
    "banded": Job("banded_solve.py", 100000, "scipy"),
    "ridge": Job("ridge.py", 500, "scipy"),
    "stack": Job("stack.py", 6, "numpy"),
    "gls": Job("gls.R", 1500, "Rscript"),
    "octave": Job("backslash.m", 1000, "octave-cli"),
    "cholmod": Job("cholmod.c", 30, "cholmod"),
    "gram": Job("gram.py", 500, "scipy", is_default=False),
    "cho_solve": Job("factor_and_solve.py", 1000, "scipy", is_default=False),
}


class Missing(Exception):
    """A job's program is not installed."""


class Failed(Exception):
    """A job has no time that can be trusted."""


@dataclass(frozen=True)
class Turn:
    seconds: float  # of a pass
    answer: list[float]
    faults: int  # of the whole process
    messages: str


def compile_program(source: Path, library: str, folder: Path) -> Path:
    compiler = [*os.environ.get("CC", "cc").split(), "-O2", "-I/usr/include/suitesparse"]
    probe = f"#include <{library}.h>"
    if not shutil.which(compiler[0]):
        raise Missing(compiler[0])
    if subprocess.run([*compiler, "-E", "-"], input=probe, text=True, capture_output=True, check=False).returncode:
        raise Missing(f"{library}.h")
    program = folder / source.stem
    if subprocess.run([*compiler, source, "-o", program, f"-l{library}"], check=False).returncode:
        raise Failed(f"{source.name} does not compile")
    return program


def command_for(job: Job, folder: Path) -> list[str]:
    source = BENCH / "jobs" / job.program
    if source.suffix == ".c":
        return [str(compile_program(source, job.needs, folder))]
    if source.suffix == ".py":
        if not importlib.util.find_spec(job.needs):
            raise Missing(f"{job.needs}, for {sys.executable},")
        return [sys.executable, str(source)]
    if not shutil.which(job.needs):
        raise Missing(job.needs)
    return [job.needs, *{".R": ["--vanilla"], ".m": ["--norc", "--no-history"]}[source.suffix], str(source)]


def take_turn(command: list[str], passes: int, variables: dict[str, str]) -> Turn:
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("OPENBLAS_")}
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_minflt
    ended = subprocess.run(
        [*command, str(passes)], env=inherited | variables, capture_output=True, text=True, check=False
    )
    faults = resource.getrusage(resource.RUSAGE_CHILDREN).ru_minflt - before
    try:
        seconds, first, *rest = map(float, ended.stdout.split())
        ended.check_returncode()
    except (ValueError, subprocess.CalledProcessError):
        raise Failed(f"no answer, and exit status {ended.returncode}\n{ended.stderr[-2000:]}") from None
    return Turn(seconds, [first, *rest], faults, ended.stderr)


def agree(answer: list[float], expected: list[float]) -> bool:
    bound = TOLERANCE * max(map(abs, expected))
    close = all(abs(found - wanted) <= bound for found, wanted in zip(answer, expected))
    return close and math.isfinite(bound) and len(answer) == len(expected)


def compare(command: list[str], options: argparse.Namespace) -> str:
    """Returns the figures of a row of the table."""
    threads = {"OMP_NUM_THREADS": str(options.threads)} if options.threads else {}
    sides = [threads | {"LD_PRELOAD": preload, "TCHOL_VERBOSE": "0"} for preload in ("", str(options.library))]
    trial = take_turn(command, 1, sides[1] | {"TCHOL_VERBOSE": "1"})
    reached = sorted(set(re.findall(r"^tchol: (\w+) n=", trial.messages, re.MULTILINE)))
    if not reached:
        raise Failed(f"it does not call {options.library}\n{trial.messages}")
    passes = math.ceil(options.time / max(take_turn(command, 1, sides[0]).seconds, 1e-6))
    turns = [take_turn(command, passes, side) for side in sides * options.turns]
    if not all(agree(turn.answer, turns[0].answer) for turn in turns):
        raise Failed("the answers differ")

    alone, preloaded = turns[0::2], turns[1::2]
    before, after = (statistics.median(turn.seconds for turn in side) for side in (alone, preloaded))
    best = min(turn.seconds for turn in alone) / min(turn.seconds for turn in preloaded)
    faults = statistics.median(turn.faults for turn in preloaded) / statistics.median(turn.faults for turn in alone)
    times = f"{before * 1e3:10.3f} {after * 1e3:10.3f}"
    return f"{times} {before / after:6.2f} {best:6.2f} {faults:7.2f}  {' '.join(reached)}"


def positive(word: str) -> int:
    if int(word) < 1:
        raise ValueError
    return int(word)


def job_and_sizes(word: str) -> tuple[str, list[int]]:
    name, _, sizes = word.partition(":")
    if name not in JOBS:
        raise argparse.ArgumentTypeError(f"{name} is not one of {', '.join(JOBS)}")
    return name, [positive(size) for size in sizes.split(",")] if sizes else [JOBS[name].size]


def parse_options() -> argparse.Namespace:
    default = [name for name, job in JOBS.items() if job.is_default]
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="ratio: the median turn's time alone over that with tchol. best: the same for the fastest turns. "
        "faults: the page faults with tchol over those alone.",
    )
    parser.add_argument(
        "jobs",
        nargs="*",
        type=job_and_sizes,
        default=[job_and_sizes(name) for name in default],
        metavar="JOB[:N,...]",
        help=f"by default {', '.join(default)}; also {', '.join(name for name in JOBS if name not in default)}",
    )
    parser.add_argument("--threads", type=positive, help="sets OMP_NUM_THREADS; by default each library chooses")
    parser.add_argument("--turns", type=positive, default=5, help="for each side (%(default)s)")
    parser.add_argument("--time", type=float, default=0.5, help="the seconds to time in a turn (%(default)s)")
    parser.add_argument("--library", type=Path, default=BENCH.parent / "build/libtchol_lapack.so")
    options = parser.parse_args()
    if not 0 < options.time < math.inf:
        parser.error("--time must be above 0")
    if not options.library.exists():
        sys.exit(f"{options.library} is missing: run make")
    options.library = options.library.resolve()
    return options


def main() -> None:
    options = parse_options()
    failed = False
    print(f"{'job':9} {'n':>6} {'alone, ms':>10} {'with tchol':>10} {'ratio':>6} {'best':>6} {'faults':>7}  reached")
    with tempfile.TemporaryDirectory() as folder:
        for name, sizes in options.jobs:
            for size in sizes:
                try:
                    row = compare([*command_for(JOBS[name], Path(folder)), str(size)], options)
                except Missing as what:
                    row = f"skipped: {what} is not installed"
                except Failed as why:
                    row, failed = f"FAILED: {why}", True
                print(f"{name:9} {size:6} {row}", flush=True)
    sys.exit(failed)


if __name__ == "__main__":
    main()
