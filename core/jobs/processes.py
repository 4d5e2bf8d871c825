"""An executor whose workers are separate Python programs, and the way to start one.

`ProcessPoolExecutor` does not serve: its workers cannot import an extension by Blender's name for it, and when one of
them dies every waiting job fails with it.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from ..errors import InputError

_ROOT = Path(__file__).absolute().parents[2]
_CORE = __name__.removesuffix(".jobs.processes")
# Our matrices are small and jobs already fill the cores, so libraries' own threads would only spin.
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def child_command(module: str) -> tuple[list[str], dict[str, str]]:
    """The arguments and environment that run `core.<module>` in a new Python, from inside or outside Blender."""
    paths = [os.fspath(Path(entry).absolute()) for entry in sys.path]
    package = _CORE.removesuffix(".core")
    if package.startswith("bl_ext."):
        package = _ROOT.name
        paths.insert(0, os.fspath(_ROOT.parent))
    environment = ONE_THREAD | dict(os.environ) | {"PYTHONPATH": os.pathsep.join(paths)}
    # -P: a stray `random.py` among the user's logs must not be imported.
    return [sys.executable, "-P", "-m", f"{package}.core.{module}"], environment


class MessageReader(pickle.Unpickler):
    """Reads what our own other process sent, which may know this package by another name."""

    def find_class(self, module: str, name: str) -> Any:
        package, found, rest = module.partition(".core.")
        return super().find_class(f"{_CORE}.{rest}" if found and package.endswith(_ROOT.name) else module, name)


def send(pipe: IO[bytes], message: object) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


class WorkerPool(ThreadPoolExecutor):
    """Each thread hands its calls to a process of its own. A process that dies fails one call, and is replaced."""

    def __init__(self, workers: int) -> None:
        super().__init__(workers)
        self._processes: dict[int, subprocess.Popen[bytes]] = {}
        self._lock = threading.Lock()
        self._stopped = False

    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        return super().submit(self._call, (function, args, kwargs))

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """`cancel_futures` also ends the calls that are running."""
        super().shutdown(wait and not cancel_futures, cancel_futures=cancel_futures)
        with self._lock:
            self._stopped = True
            for process in self._processes.values():
                process.kill()
        super().shutdown()
        while self._processes:
            _reap(self._processes.popitem()[1])

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        self.shutdown(cancel_futures=error_type is not None)

    def _call(self, call: tuple[Any, ...]) -> Any:
        process = self._own_process()
        assert process.stdin and process.stdout
        try:
            send(process.stdin, call)
            result, error = MessageReader(process.stdout).load()
        except (OSError, EOFError, pickle.UnpicklingError):
            with self._lock:
                del self._processes[threading.get_ident()]
            raise InputError(
                f"The worker process died (status {_reap(process)}). If memory ran out, run fewer jobs at once."
            ) from None
        if error is not None:
            raise error
        return result

    def _own_process(self) -> "subprocess.Popen[bytes]":
        with self._lock:
            if self._stopped:
                raise RuntimeError("the pool is shut down")
            if threading.get_ident() not in self._processes:
                command, environment = child_command("jobs.worker")
                self._processes[threading.get_ident()] = subprocess.Popen(
                    command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment, start_new_session=True
                )
            return self._processes[threading.get_ident()]


def _reap(process: "subprocess.Popen[bytes]") -> int:
    with suppress(OSError), process:  # closing a dead process's input fails if some of it was never read
        pass
    return process.wait()
