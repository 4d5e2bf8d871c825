"""A Dask cluster as an executor."""

from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager

from ..errors import InputError

_CONNECT_TIMEOUT_S = 10


@contextmanager
def cluster_executor(address: str) -> Iterator[Executor]:
    """The workers need this package, and must see the logs and the output folder at the paths that we do."""
    from distributed import Client
    from distributed.comm import resolve_address

    try:
        resolve_address(address)  # a Client that is given a malformed one hangs when it is collected
        client = Client(address, timeout=_CONNECT_TIMEOUT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address} ({error}). Start one, or fix the address.") from error
    with client:
        yield client.get_executor(pure=False)
