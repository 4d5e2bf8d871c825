import os
import time

import pytest
from pnp_mocap.core.errors import InputError
from pnp_mocap.core.jobs.processes import WorkerPool


def test_a_worker_is_reused_and_survives_errors_and_printing():
    with WorkerPool(1) as pool:
        worker = pool.submit(os.getpid).result()
        with pytest.raises(ValueError, match="seven"):
            pool.submit(int, "seven").result()
        assert pool.submit(print, "noise", flush=True).result() is None
        assert pool.submit(os.getpid).result() == worker != os.getpid()


def test_a_worker_that_dies_fails_its_own_call_alone():
    with WorkerPool(1) as pool:
        before, fatal, after = pool.submit(abs, -1), pool.submit(os._exit, 7), pool.submit(abs, -2)
    assert (before.result(), after.result()) == (1, 2)
    with pytest.raises(InputError, match=r"died \(status 7\)"):
        fatal.result()


def test_an_interruption_ends_running_calls_and_cancels_waiting_ones():
    with pytest.raises(KeyboardInterrupt), WorkerPool(1) as pool:
        pool.submit(abs, 0).result()
        running, waiting = pool.submit(time.sleep, 600), pool.submit(abs, -1)
        while not running.running():
            time.sleep(0.01)
        raise KeyboardInterrupt
    assert running.exception() is not None
    assert waiting.cancelled()


def test_workers_do_not_import_the_users_files(tmp_path, monkeypatch):
    (tmp_path / "queue.py").write_text("raise SystemExit(9)")
    monkeypatch.chdir(tmp_path)
    with WorkerPool(1) as pool:
        assert pool.submit(abs, -1).result() == 1
