"""A real server on a loopback port of its own, and a client for one of its games."""

import contextlib
import json
import threading

import httpx
from websockets.sync.client import connect

from ggp.web.app import create_app
from ggp.web.catalogue import Catalogue
from ggp.web.player_menu import PlayerMenu
from ggp.web.server import address_of, listen, server_for

PATIENCE = 180  # seconds: kernels may have to be compiled
MARKUP = "<b>bold</b>"
HUMAN, RANDOM = {"player": "human"}, {"player": "random"}


@contextlib.contextmanager
def serving(catalogue=None, players=()):
    catalogue = catalogue or Catalogue()
    server = server_for(create_app(catalogue, PlayerMenu(catalogue, players)))
    with listen("127.0.0.1", 0) as listener:
        address = address_of(listener)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            with httpx.Client(base_url=address, timeout=PATIENCE, trust_env=False, verify=False) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join()


def open_table(site, game, seats=None, **more):
    response = site.post("api/tables", json={"game": game, "seats": seats, **more})
    assert response.status_code == 201, response.text
    return response.json()["id"]


def socket_to(site, key, **options):
    return connect(f"{site.base_url.copy_with(scheme='ws')}api/tables/{key}/socket", proxy=None, **options)


@contextlib.contextmanager
def seated(site, key):
    with socket_to(site, key) as socket:
        yield Seat(socket, key)


class Seat:
    def __init__(self, socket, key):
        self.socket, self.key = socket, key
        self.setup, self.state = self.receive(), self.receive()

    def receive(self):
        return json.loads(self.socket.recv(PATIENCE))

    def send(self, type, **fields):
        turn = {} if type in ("seek", "run", "analyse") else {"turn": self.state["turn"]}
        self.socket.send(json.dumps({"type": type, **turn, **fields}))
        return self

    def until(self, wanted):
        """The next state of which this is true."""
        while True:
            self.state = self.receive()
            assert self.state["type"] == "state", self.state
            if wanted(self.state):
                return self.state

    def once(self, flag):
        return self.state if self.state[flag] else self.until(lambda state: state[flag])

    def at_ply(self, ply):
        return self.until(lambda state: state["ply"] == ply)

    def error(self):
        while (message := self.receive())["type"] != "error":
            self.state = message
        return message["error"]
