"""The package as pip installs it: with its declared dependencies alone, away from the checkout."""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest
from pnp_mocap.core.body.choreography import stroll
from pnp_mocap.core.body.motion import Motion
from pnp_mocap.core.logs.recording_csv import write_recording
from pnp_mocap.core.synthesis.recording import synthesize_recording

ROOT = Path(__file__).resolve().parents[2]
WALK = stroll(5, wave_s=0)

pytestmark = pytest.mark.skipif(not shutil.which("git") or not (ROOT / ".git").exists(), reason="needs a git checkout")


def run(*command, cwd=None, status=0):
    clean = {name: value for name, value in os.environ.items() if name != "PYTHONPATH" and not name.startswith("GIT_")}
    result = subprocess.run(command, cwd=cwd, env=clean, capture_output=True, text=True, timeout=600)
    assert result.returncode == status, result.stdout + result.stderr
    return result


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a new repository, so that uncommitted changes are tested too."""
    copy = tmp_path_factory.mktemp("any-name")
    for name in run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).stdout.split("\0"):
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    for arguments in (["init"], ["add", "."], ["commit", "--no-verify", "-m", "Copy"]):
        run(*git, *arguments, cwd=copy)
    return copy


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    """The folder of programs of an empty environment."""
    folder = tmp_path_factory.mktemp("environment")
    venv.create(folder, symlinks=os.name != "nt")
    return folder / ("Scripts" if os.name == "nt" else "bin")


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_package_converts_without_torch(source, repository, programs, tmp_path):
    pip = [sys.executable, "-m", "pip"]
    if source == "wheel":
        run(*pip, "wheel", "--no-deps", repository, cwd=tmp_path)
        [requirement] = tmp_path.glob("*.whl")
    else:
        requirement = f"git+{repository.as_uri()}"
    pip += ["--python", programs.parent]
    run(*pip, "uninstall", "--yes", "pnp-mocap", cwd=tmp_path)
    run(*pip, "install", "--no-compile", requirement, cwd=tmp_path)

    write_recording(synthesize_recording(WALK), tmp_path / "logs" / "a.csv")
    shutil.copy(tmp_path / "logs" / "a.csv", tmp_path / "logs" / "b.csv")
    run(programs / "pnp-mocap", "convert", "logs", "-o", "out", "--format=npz,bvh,csv,mot", "--jobs=1", cwd=tmp_path)
    assert len(Motion.load(tmp_path / "out" / "b.npz")) == len(WALK)
    refusal = run(programs / "pnp-mocap", "train", "out", "-o", "model.onnx", cwd=tmp_path, status=1).stderr
    assert "needs torch" in refusal and "Traceback" not in refusal
