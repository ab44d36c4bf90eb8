"""A worker process: it takes a job, then carries out orders until its connection closes."""

import contextlib
import os
import pickle
import sys
import threading
import traceback
from multiprocessing.connection import Connection
from queue import SimpleQueue

# Workers yield to the learner, which they all wait for, and use whatever time it leaves.
NICENESS = 3


def listen(connection: Connection, messages: SimpleQueue[bytes]) -> None:
    """Runs beside the work, so that the worker ends with its manager even in the middle of an order."""
    with contextlib.suppress(EOFError, OSError):
        while True:
            messages.put(connection.recv_bytes())
    os._exit(0)


def serve(connection: Connection) -> None:
    messages: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=listen, args=(connection, messages), daemon=True).start()
    with contextlib.suppress(OSError):
        os.nice(NICENESS)

    # Imported only now that the manager's messages are being taken, so that it need not wait for this.
    import numpy as np

    from gdl.errors import GGPError
    from selfplay.workers.pool import carry_out

    try:
        job, seed = pickle.loads(messages.get())
        actor = job.actor(np.random.default_rng(seed))
        while True:
            connection.send(carry_out(actor, pickle.loads(messages.get())))
    except GGPError as error:
        connection.send(GGPError(str(error)))
    except Exception as error:  # sent as plain text, as not every error can be pickled
        failure = RuntimeError(f"a self-play worker raised {error!r}")
        failure.add_note(traceback.format_exc())
        connection.send(failure)


if __name__ == "__main__":
    with contextlib.suppress(ConnectionError):
        serve(Connection(int(sys.argv[1])))
