"""`ggp player`: answering a game manager. Each connection has a thread, so INFO and ABORT never wait for a move."""

import contextlib
import errno
import socket
import socketserver
import threading
import time
from typing import Any

from gdl.errors import GGPError, Notify
from ggp.games import generator
from ggp.protocol.background import in_background
from ggp.protocol.candidates import PlayerOptions
from ggp.protocol.current_match import CurrentMatch, time_to_answer
from ggp.protocol.dialects import read_sent_rules
from ggp.protocol.messages import Abort, Info, Message, Ping, Play, Preview, Start, Stop, read_message
from ggp.protocol.search_process import SearchProcess
from ggp.protocol.search_service import Prepare
from ggp.protocol.transport import MalformedError, read_request, send_reply

READ_SECONDS = 30
MOST_CONNECTIONS = 64
LONGEST_LOG_LINE = 400


class PlayerServer(socketserver.ThreadingTCPServer):
    """It listens once it is made, and answers during `serve_forever`. It plays one match at a time."""

    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = MOST_CONNECTIONS

    def __init__(self, host: str, port: int, name: str, options: PlayerOptions, log: Notify) -> None:
        if not (name.isascii() and name.isprintable() and name and set(name).isdisjoint(" ();")):
            raise GGPError(f"A player's name is one word of ASCII, without parentheses, unlike {name!r}.")
        generator(options.seed)
        options.check()
        self._name, self._options, self._write_log = name, options, log
        self._lock = threading.Lock()
        self._places = threading.Semaphore(MOST_CONNECTIONS)
        self._current: CurrentMatch | None = None
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            super().__init__((host, port), socketserver.BaseRequestHandler)
        except (OSError, TypeError) as error:
            advice = "Choose another --port." if getattr(error, "errno", 0) == errno.EADDRINUSE else "Check --host."
            reason = getattr(error, "strerror", error)
            raise GGPError(f"Cannot listen on {host}, port {port}: {reason}. {advice}") from None
        self._process = SearchProcess(options)

    @property
    def url(self) -> str:
        host, port = self.socket.getsockname()[:2]
        return f"http://{f'[{host}]' if ':' in host else host}:{port}"

    def __exit__(self, *details: object) -> None:
        with self._lock:
            self._end()
        self._process.close()
        self.server_close()

    def finish_request(self, request: Any, client_address: Any) -> None:
        if self._places.acquire(blocking=False):
            try:
                with contextlib.suppress(OSError):  # the manager has gone, or says nothing
                    self._converse(request)
            finally:
                self._places.release()

    def _converse(self, connection: socket.socket) -> None:
        try:
            text = read_request(connection, time.monotonic() + READ_SECONDS)
            received = time.monotonic()
            send_reply(connection, "" if text is None else self._answer(read_message(text), received))
        except MalformedError as error:
            self._log(f"Ignored a message. {error}")
            words = "".join(letter for letter in str(error) if " " <= letter <= "~" and letter not in "();")
            send_reply(connection, f"( error {words[:LONGEST_LOG_LINE]} )")
            _let_finish(connection)

    def _answer(self, message: Message, received: float) -> str:
        with self._lock:
            current = self._current
            busy = current is not None and not current.abandoned
            status = "busy" if busy else "available"
            if isinstance(message, Ping):
                return status
            if isinstance(message, Info):
                return f"( ( name {self._name} ) ( status {status} ) ( species ggp ) )"
            if isinstance(message, Start | Preview):
                if busy:
                    return "busy"
                self._end()
            elif current is None or message.match != current.start.match:
                return "busy"
            if isinstance(message, Stop | Abort):
                self._log(f"Match {message.match} {'is over' if isinstance(message, Stop) else 'was aborted'}.")
                self._end()
                return "done" if isinstance(message, Stop) else "aborted"
            if isinstance(message, Start):
                clocks = f"{message.start_clock:g} s to start and {message.play_clock:g} s a move"
                self._log(f"Match {message.match}: we are {message.role}, with {clocks}.")
                current = self._current = CurrentMatch(message, self._process, self._options.seed, self._log)
        if isinstance(message, Preview):
            return self._preview(message)
        assert current is not None
        return current.play(message.previous, received) if isinstance(message, Play) else self._start(current, received)

    def _start(self, current: CurrentMatch, received: float) -> str:
        try:
            current.get_ready(received)
        except GGPError as error:
            self._log(f"Cannot play this match. {error}")
            with self._lock:
                if self._current is current:
                    self._end()
            return "busy"
        return "ready"

    def _preview(self, preview: Preview) -> str:
        """Answered as soon as the rules are read; they are compiled meanwhile."""

        def begin() -> None:
            rules = read_sent_rules(preview.rules)[0]
            with self._lock:
                if self._current is None:
                    self._process.prepare(Prepare(rules.text, 1))

        with contextlib.suppress(TimeoutError):
            if error := in_background(begin).exception(time_to_answer(preview.clock)):
                self._log(f"Cannot preview this game. {error}")
                return "busy"
        return "ready"

    def _end(self) -> None:
        if self._current is not None:
            self._current.end()
            self._current = None

    def _log(self, text: str) -> None:
        """Much of it came over the network, and must not steer the terminal."""
        with contextlib.suppress(OSError):
            self._write_log("".join(letter if letter.isprintable() else " " for letter in text[:LONGEST_LOG_LINE]))


def _let_finish(connection: socket.socket) -> None:
    """Closing on a sender in mid-message would reset the connection, and lose it the reason why."""
    connection.shutdown(socket.SHUT_WR)
    connection.settimeout(1)
    deadline = time.monotonic() + 2
    while time.monotonic() < deadline and connection.recv(1 << 16):
        pass
