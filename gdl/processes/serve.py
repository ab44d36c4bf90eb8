"""The process behind a `RemoteFunction`: it answers requests until its connection closes."""

import contextlib
import os
import pickle
import sys
import threading
import traceback
from multiprocessing.connection import Connection
from queue import SimpleQueue

from gdl.errors import GGPError


def listen(connection: Connection, messages: SimpleQueue[bytes]) -> None:
    """Runs beside the work, so that the sender never waits."""
    with contextlib.suppress(EOFError, OSError):
        while True:
            messages.put(connection.recv_bytes())
    os._exit(0)


def serve(connection: Connection) -> None:
    messages: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=listen, args=(connection, messages), daemon=True).start()
    try:
        answer = pickle.loads(messages.get())()
        while True:
            connection.send(answer(pickle.loads(messages.get())))
    except GGPError as error:
        connection.send(GGPError(str(error)))
    except Exception as error:  # sent as plain text, as not every error can be pickled
        failure = RuntimeError(f"a worker raised {error!r}")
        failure.add_note(traceback.format_exc())
        connection.send(failure)


if __name__ == "__main__":
    with contextlib.suppress(ConnectionError):
        serve(Connection(int(sys.argv[1])))
