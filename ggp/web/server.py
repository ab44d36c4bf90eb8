"""Listening on a port, and serving the app there."""

import socket

import uvicorn
from fastapi import FastAPI

from gdl.errors import GGPError
from ggp.web import limits


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (")[0]
        raise GGPError(f"Cannot listen on {host}, port {port}: {cause}. Choose another --port or --host.") from None


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def server_for(app: FastAPI) -> uvicorn.Server:
    config = uvicorn.Config(
        app, log_level="warning", lifespan="off", ws_max_size=limits.LARGEST_REQUEST, timeout_graceful_shutdown=2
    )
    return uvicorn.Server(config)
