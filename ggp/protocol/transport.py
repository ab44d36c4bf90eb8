"""One s-expression each way over a connection, in HTTP as loose as game managers and players write it."""

import socket
import time
from urllib.parse import unquote_plus

from gdl.errors import GGPError

LARGEST_MESSAGE = 4_000_000  # bytes, with the headers
CONNECT_SECONDS = 5

_REPLY_HEADERS = (
    "Access-Control-Allow-Origin: *",
    "Access-Control-Allow-Methods: POST, GET, OPTIONS",
    "Access-Control-Allow-Headers: Content-Type",
    "Access-Control-Allow-Age: 86400",  # as ggp-base misspells it
    "Access-Control-Max-Age: 86400",
)


class MalformedError(GGPError):
    """What arrived is not a message of the protocol."""


class UnreachableError(ConnectionError):
    """No connection could be made."""


def read_request(connection: socket.socket, deadline: float) -> str | None:
    """The message of a POST or a GET; None for any other method. Raises `TimeoutError` at the deadline."""
    stream = _Stream(connection, deadline)
    first_line, length = stream.head()
    method, _, target = first_line.partition(" ")
    if method.upper() == "GET":
        return unquote_plus(target.rsplit(" HTTP/", 1)[0].removeprefix("/")).strip()
    return stream.body(length) if method.upper() == "POST" else None


def send_reply(connection: socket.socket, reply: str) -> None:
    body = reply.encode()
    head = ["HTTP/1.0 200 OK", "Content-type: text/acl", f"Content-length: {len(body)}", *_REPLY_HEADERS]
    connection.sendall("\r\n".join([*head, "", ""]).encode() + body)


def ask(host: str, port: int, message: str, seconds: float) -> str:
    """The player's reply. Raises `TimeoutError` if it is late, and another `OSError` if the connection fails."""
    body = message.encode()
    head = [
        "POST / HTTP/1.0",
        "Accept: text/delim",
        f"Host: {f'[{host}]' if ':' in host else host}",
        "Sender: GAMESERVER",
        "Receiver: ",
        "Content-Type: text/acl",
        f"Content-Length: {len(body)}",
    ]
    try:
        connection = socket.create_connection((host, port), CONNECT_SECONDS)
    except (OSError, UnicodeError) as error:
        raise UnreachableError(getattr(error, "strerror", None) or str(error)) from error
    with connection:
        deadline = time.monotonic() + seconds
        connection.settimeout(seconds)
        connection.sendall("\r\n".join([*head, "", ""]).encode() + body)
        stream = _Stream(connection, deadline)
        return stream.body(stream.head()[1])


class _Stream:
    """One deadline and one limit of size hold for all that is read, however it trickles in."""

    def __init__(self, connection: socket.socket, deadline: float) -> None:
        self._connection, self._deadline = connection, deadline
        self._unread, self._received = bytearray(), 0

    def head(self) -> tuple[str, int | None]:
        """The first line, and Content-Length. No other header matters."""
        first, length = self._line(), None
        if not first:
            raise ConnectionError("the connection was closed without a word")
        while line := self._line():
            name, _, value = (part.strip() for part in line.partition(":"))
            if name.lower() == "content-length":
                if not (value.isascii() and value.isdigit()):
                    raise MalformedError("Content-Length is not a number.")
                length = int(value[:20])
                self._require_size(length)
        return first, length

    def body(self, length: int | None) -> str:
        while (length is None or len(self._unread) < length) and self._receive():
            pass
        if length is None:
            return self._unread.decode(errors="replace").strip()
        text = self._unread[:length].decode(errors="replace")
        if not text.isascii() and text.count("(") > text.count(")"):
            # ggp-base counts characters, not bytes.
            while len(self._unread.decode(errors="ignore")) < length and self._receive():
                pass
            text = self._unread.decode(errors="replace")[:length]
        return text.strip()

    def _line(self) -> str:
        while b"\n" not in self._unread and self._receive():
            pass
        end = self._unread.find(b"\n") + 1 or len(self._unread)
        line = self._unread[:end].decode(errors="replace")
        del self._unread[:end]
        return line.strip()

    def _receive(self) -> bool:
        if (remaining := self._deadline - time.monotonic()) <= 0:
            raise TimeoutError
        self._connection.settimeout(remaining)
        chunk = self._connection.recv(1 << 16)
        self._unread += chunk
        self._received += len(chunk)
        self._require_size(self._received)
        return bool(chunk)

    @staticmethod
    def _require_size(size: int) -> None:
        if size > LARGEST_MESSAGE:
            raise MalformedError(f"The message is larger than the limit of {LARGEST_MESSAGE:,} bytes.")
