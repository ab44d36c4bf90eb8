"""Joining a Ray cluster that is already running."""

import contextlib
import logging
import signal
import socket
import threading
from collections.abc import Iterator
from urllib.parse import urlsplit

from gdl.errors import GGPError
from gdl.processes.child import PACKAGES_FOLDER
from selfplay.extras import require_extra

ANSWER_SECONDS = 10


def check_address(address: str) -> None:
    require_extra("ray", "--ray")
    if address != "auto":
        _host_and_port(address)


@contextlib.contextmanager
def connected(address: str) -> Iterator[None]:
    """A connection that the user's own program has made is used, and left open."""
    import ray

    if ray.is_initialized():
        yield
        return
    if address != "auto":
        _knock(address)
    on_sigterm = signal.getsignal(signal.SIGTERM)
    try:
        # Ray puts the working folder on its workers' paths, where a user's own `nets/` would hide ours.
        with contextlib.chdir(PACKAGES_FOLDER):
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except Exception as error:  # Ray's have no common base
        ray.shutdown()
        if "token" in str(error).lower():
            raise GGPError(
                f"The Ray cluster at {address} does not accept this machine's token. "
                "Copy ~/.ray/auth_token from its head, and set RAY_AUTH_MODE=token on every machine."
            ) from error
        raise GGPError(
            f"Cannot join the Ray cluster at {address}; `ray start` must have been run on this machine too. "
            f"Ray says: {error}"
        ) from error
    finally:
        if on_sigterm is not None and threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, on_sigterm)  # Ray has put in its own
    try:
        yield
    finally:
        ray.shutdown()


def _knock(address: str) -> None:
    """Ray itself would keep trying for minutes."""
    try:
        socket.create_connection(_host_and_port(address), ANSWER_SECONDS).close()
    except (OSError, UnicodeError) as error:
        reason = getattr(error, "strerror", None) or error
        raise GGPError(f"No Ray cluster answers at {address}: {reason}. Start one with `ray start --head`.") from error


def _host_and_port(address: str) -> tuple[str, int]:
    with contextlib.suppress(ValueError):
        parts = urlsplit(f"//{address}")
        if parts.netloc == address and parts.hostname and parts.port:
            return parts.hostname, parts.port
    raise GGPError(f"--ray takes the HOST:PORT that `ray start --head` prints, or auto, not '{address}'.")
