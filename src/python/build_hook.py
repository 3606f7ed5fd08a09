"""Hatchling's hook: has make build the package's libraries, and puts them in the wheel."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from packaging.tags import platform_tags


class MakeHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.staging = tempfile.TemporaryDirectory()
        folder = Path(self.root, "src/python/tchol") if version == "editable" else Path(self.staging.name)
        jobs = [] if "-j" in os.environ.get("MAKEFLAGS", "") else [f"-j{os.cpu_count() or 1}"]
        make = [os.environ.get("MAKE", "make"), *jobs, "python", "NVCC=", "MPICC="]
        subprocess.run([*make, f"PYTHON={sys.executable}", f"PYTHON_PACKAGE={folder}"], cwd=self.root, check=True)
        for library in Path(self.staging.name).iterdir():
            build_data["force_include"][str(library)] = f"tchol/{library.name}"
        # Only auditwheel can tell which systems beyond this one the wheel suits.
        platform = next(tag for tag in platform_tags() if not tag.startswith(("manylinux", "musllinux")))
        build_data.update(pure_python=False, tag=f"cp310-abi3-{platform}")

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.staging.cleanup()
