"""Set up what is needed, in environments inside this folder, and run the demo or the tests. Needs only Python."""

import argparse
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
# Blender as a Python module. Each release is built for one version of Python.
BPY = {"3.11": ["bpy==4.5.*"], "3.13": ["bpy==5.2.*", "numpy==2.3.4"]}
NO_BPY = (
    "Blender's Python module does not run here. It needs Python 3.11 or 3.13, on Windows, Apple silicon or x86-64 "
    "Linux, where it also needs: apt-get install libgl1 libsm6 libxfixes3 libxi6 libxkbcommon0 libxrender1"
)


def succeeds(*command: object, quiet: bool = False) -> bool:
    return subprocess.run(list(map(str, command)), cwd=ROOT, capture_output=quiet).returncode == 0


def environment(name: str, requirements: list[str], base: str = sys.executable) -> Path | None:
    """The Python of an environment that holds `requirements`, or None if they cannot be installed."""
    folder = ROOT / name
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    stamp, wanted = folder / "installed.txt", f"{ROOT} {requirements}\n{(ROOT / 'pyproject.toml').read_text('utf-8')}"
    if python.exists() and stamp.exists() and stamp.read_text("utf-8") == wanted:
        return python
    print(f"Setting up {name}. The first time, this takes a few minutes.", flush=True)
    if not (succeeds(base, "-m", "venv", folder) and succeeds(python, "-m", "pip", "install", "-q", *requirements)):
        return None
    stamp.write_text(wanted, "utf-8")
    return python


def required(python: Path | None) -> Path:
    return python or sys.exit("Setting up failed. The cause is above.")


def blender_environment(name: str, requirements: list[str]) -> Path | None:
    """An environment in which bpy loads, made from this Python or from another on the PATH."""
    own = f"{sys.version_info.major}.{sys.version_info.minor}"
    for version in sorted(BPY, key=lambda version: version != own):
        base = sys.executable if version == own else shutil.which(f"python{version}")
        if base and succeeds(base, "--version", quiet=True):
            python = environment(name, [*BPY[version], *requirements], base)
            return python if python and succeeds(python, "-c", "import bpy") else None
    return None


def demo(arguments: list[str]) -> int:
    if python := blender_environment(".venv-demo", ["-e", "."]):
        return subprocess.call([python, "-P", "-m", "pnp_mocap.pnp_addon", "demo", *arguments])
    print(f"{NO_BPY}\nThe demo runs without it, and writes no .blend.", flush=True)
    python = required(environment(".venv", ["-e", "."]))
    return subprocess.call([python, "-P", "-m", "pnp_mocap.core.cli", "demo", *arguments])


def test(arguments: list[str]) -> int:
    core_passed = succeeds(required(environment(".venv", ["-e", ".[test]"])), "-m", "pytest", *arguments)
    # Nothing but bpy is installed there, so a wheel that the zip lacks cannot be found elsewhere.
    if python := blender_environment(".venv-bpy", ["pytest"]):
        blender_passed = succeeds(python, "-m", "pytest", "tests/blender", *arguments)
    else:
        print(f"The tests in tests/blender did NOT run. {NO_BPY}")
        blender_passed = "CI" not in os.environ
    return 0 if core_passed and blender_passed else 1


def setup(arguments: list[str]) -> int:
    required(environment(".venv", ["-e", ".[test]", *arguments]))
    return 0


def main() -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("PNP Mocap needs Python 3.11 or later.")
    tasks = {"demo": demo, "test": test, "setup": setup}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=tasks, help="setup only makes .venv, with the project and its tools")
    parser.add_argument("arguments", nargs=argparse.REMAINDER, help="passed on to the demo, to pytest or to pip")
    args = parser.parse_args()
    return tasks[args.task](args.arguments)


if __name__ == "__main__":
    sys.exit(main())
