"""Batches, through the command line. Motion files stand for logs, since they take the same road and are quick."""

import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from pnp_mocap.core.body.choreography import stroll
from pnp_mocap.core.body.motion import Motion
from pnp_mocap.core.cli import main
from pnp_mocap.core.cli.host import Host
from pnp_mocap.core.errors import InputError
from pnp_mocap.core.jobs.batch import run_plan
from pnp_mocap.core.jobs.plan import plan_jobs
from pnp_mocap.core.jobs.summary import SUMMARY_NAME
from pnp_mocap.core.options import Options

WALK = stroll(2, still_s=0, wave_s=0)
FRAMES = {"a": 20, "b": 30, "c": 40}


@pytest.fixture(autouse=True)
def takes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, frames in FRAMES.items():
        WALK[:frames].save(Path(f"takes/{name}.npz"))


def convert(arguments, host=None):
    return main(["convert", *arguments.split()], host)


def listing(folder="out"):
    return sorted(path.relative_to(folder).as_posix() for path in Path(folder).rglob("*") if path.name != SUMMARY_NAME)


def summary(folder="out"):
    return [json.loads(line) for line in Path(folder, SUMMARY_NAME).read_text().splitlines()]


def statuses(output="out", options=None, formats=(), **choices):
    """A batch in threads, which start sooner than processes."""
    with ThreadPoolExecutor(1) as threads:
        outcomes = run_plan(plan_jobs(["takes"], output, options or Options(), formats), executor=threads, **choices)
        return {outcome.source.stem: outcome.status for outcome in outcomes}


def test_a_bad_log_fails_alone_and_is_tried_again(capsys):
    Path("takes/b.npz").write_text("not an archive")
    assert convert("takes missing.csv -o out --jobs 2 --format npz,bvh") == 1
    assert listing() == ["a.bvh", "a.npz", "c.bvh", "c.npz"]
    assert len(Motion.load(Path("out/c.npz"))) == 40
    printed = capsys.readouterr()
    assert "b.npz is not a readable" in printed.err and "no file or folder" in printed.err
    assert "2 converted, 0 already done, 2 failed" in printed.out
    assert "not a readable" in next(entry["error"] for entry in summary() if entry["output"] == "b.bvh")

    WALK.save(Path("takes/b.npz"))
    assert statuses(formats=("npz", "bvh")) == {"a": "skipped", "b": "done", "c": "skipped"}
    assert [entry["status"] for entry in summary() if entry["output"] == "b.bvh"] == ["done"]


def test_a_file_that_is_in_the_way_stays_unless_overwriting_is_asked(capsys):
    Path("mine.bvh").write_text("my work")
    assert convert("takes/a.npz -o mine.bvh") == convert("takes/a.npz -o mine.bvh --update") == 1
    assert Path("mine.bvh").read_text() == "my work"
    assert "--overwrite" in capsys.readouterr().err
    assert convert("takes/a.npz -o mine.bvh --overwrite") == 0
    assert Path("mine.bvh").read_text().startswith("HIERARCHY")


def test_a_failure_leaves_the_file_that_it_was_to_overwrite():
    Path("mine.bvh").write_text("my work")
    Path("takes/a.npz").write_text("broken")
    assert convert("takes/a.npz -o mine.bvh --overwrite") == 1
    assert Path("mine.bvh").read_text() == "my work"
    assert listing(".") == ["mine.bvh", "takes", "takes/a.npz", "takes/b.npz", "takes/c.npz"]


def test_a_companion_file_comes_along_but_never_replaces_the_users_own(capsys):
    Path("subject.osim").write_text("my scaled model")
    assert convert("takes/a.npz -o subject.mot --overwrite") == convert("takes/a.npz -o other.mot") == 0
    assert Path("subject.osim").read_text() == "my scaled model"
    assert "subject.osim was there already" in capsys.readouterr().err
    assert Path("subject.mot").exists() and Path("other.osim").exists()


@pytest.mark.parametrize("output", ["takes/a.npz", "takes", "takes/../takes/a.npz", "link.npz"])
def test_an_input_is_never_overwritten(output, capsys):
    os.link("takes/a.npz", "link.npz")
    before = Path("takes/a.npz").read_bytes()
    assert convert(f"takes/a.npz -o {output} --fps 24 --overwrite") == 1
    assert "is an input" in capsys.readouterr().err
    assert Path("takes/a.npz").read_bytes() == before


def test_an_outdated_output_is_neither_passed_off_as_done_nor_replaced_unasked():
    statuses()
    WALK.save(Path("takes/a.npz"))
    Path("out/b.npz").write_text("edited since")
    assert statuses() == {"a": "failed", "b": "failed", "c": "skipped"}
    assert statuses(options=Options(fps=24))["c"] == "failed"
    assert statuses(replacing="outdated") == {"a": "done", "b": "failed", "c": "skipped"}
    assert len(Motion.load(Path("out/a.npz"))) == len(WALK)
    assert Path("out/b.npz").read_text() == "edited since"


def test_a_rerun_writes_only_what_is_missing():
    statuses()
    Path("out/b.npz").unlink()
    kept = Path("out/a.npz").stat().st_ino
    assert statuses() == {"a": "skipped", "b": "done", "c": "skipped"}
    assert set(statuses(formats=("npz", "bvh")).values()) == {"done"}
    assert Path("out/a.npz").stat().st_ino == kept
    assert len(summary()) == len(listing()) == 6


def test_subfolders_are_mirrored_and_outputs_among_the_inputs_are_not_converted_again():
    WALK.save(Path("takes/day 2/a.npz"))
    WALK.save(Path("takes/a.truth.npz"))
    statuses("takes/out")
    assert set(statuses("takes/out").values()) == {"skipped"}
    assert listing("takes/out") == ["a.npz", "b.npz", "c.npz", "day 2", "day 2/a.npz"]


def test_a_summary_cut_short_is_mended_and_a_newer_one_is_refused():
    statuses()
    with Path("out", SUMMARY_NAME).open("a") as file:
        file.write('{"version": 1, "sta')
    assert set(statuses().values()) == {"skipped"}
    assert len(summary()) == 3
    Path("out", SUMMARY_NAME).write_text('{"version": 2}\n')
    with pytest.raises(InputError, match="newer"):
        statuses()


@pytest.mark.skipif(os.name == "nt", reason="sends POSIX signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_an_interrupted_batch_resumes(name):
    long = WALK.sampled(np.linspace(0, 2, 6000), 60)
    long.save(Path("takes/b.npz"))
    command = [sys.executable, "-m", "pnp_mocap.core.cli", "convert", "takes", "-o", "out", "--format=bvh", "--jobs=1"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as batch:
        while not Path("out/a.bvh").exists():
            assert batch.poll() is None
            time.sleep(0.005)
        batch.send_signal(getattr(signal, name))
        # The worker shares this pipe, so its end also shows that no worker was left behind.
        assert "Traceback" not in batch.communicate(timeout=60)[1]
    assert batch.returncode == {"SIGINT": 130, "SIGKILL": -9}[name]
    assert statuses(formats=("bvh",)) == {"a": "skipped", "b": "done", "c": "done"}
    assert listing() == ["a.bvh", "b.bvh", "c.bvh"]


class FrameCounter(Host):
    formats = ("glb",)
    inputs = (Path("rig.glb"),)

    def write(self, motion, path, source, options, reporter):
        path.write_text(f"{len(motion)} {os.getpid()}")
        if source.stem == "b":
            raise InputError("This one does not fit the rig.")


def test_a_host_writes_its_formats_in_its_own_process_and_may_fail_one_log():
    assert convert("takes -o out --jobs 1", FrameCounter()) == 1
    assert listing() == ["a.glb", "c.glb"]
    assert Path("out/c.glb").read_text() == f"40 {os.getpid()}"


def test_the_hosts_own_file_is_an_input():
    Path("rig.glb").write_text("rig")
    assert convert("takes/a.npz -o rig.glb --overwrite", FrameCounter()) == 1
    assert Path("rig.glb").read_text() == "rig"


def test_a_mistyped_scheduler_and_an_unwritable_folder_are_named(capsys):
    assert convert("takes/a.npz -o takes/b.npz/a.bvh") == 1
    assert "Cannot write in" in capsys.readouterr().err
    pytest.importorskip("distributed")
    assert convert("takes -o out --scheduler tpc://127.0.0.1:0") == 1
    assert "No Dask scheduler" in capsys.readouterr().err


def test_a_dask_cluster_runs_the_same_jobs():
    distributed = pytest.importorskip("distributed")
    Path("takes/b.npz").write_text("not an archive")
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, **loopback) as cluster:
        assert convert(f"takes -o out --format bvh --scheduler {cluster.scheduler_address}") == 1
        assert cluster.scheduler.n_tasks == 3
    statuses("local", formats=("bvh",))
    assert listing() == ["a.bvh", "c.bvh"]
    assert Path("out/c.bvh").read_text() == Path("local/c.bvh").read_text()
