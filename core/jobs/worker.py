"""The program at the far end of a `WorkerPool`: calls arrive on standard input, results leave on standard output."""

import os
import sys
import threading
from queue import SimpleQueue
from typing import IO, Any

from .processes import MessageReader, send


def serve() -> None:
    # Both pipes move to other descriptors, out of the way of libraries that print or look at standard input.
    calls_pipe, results = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(sys.stderr.fileno(), 1)
    calls: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=_listen, args=(calls_pipe, calls), daemon=True).start()
    while True:
        function, args, kwargs = calls.get()
        try:
            send(results, (function(*args, **kwargs), None))
        except Exception as error:
            send(results, (None, error))


def _listen(pipe: IO[bytes], calls: SimpleQueue[Any]) -> None:
    """Ends the process when the pipe closes, even in mid-job, so that no worker outlives a killed batch."""
    try:
        while True:
            calls.put(MessageReader(pipe).load())
    except EOFError:
        os._exit(0)
    except Exception:
        sys.excepthook(*sys.exc_info())
        os._exit(1)


if __name__ == "__main__":
    serve()
