"""The search process, as the rest of `ggp player` sees it. Being a process, it can be left behind or killed."""

import threading
from concurrent.futures import Future, wait
from functools import partial
from typing import Any

from gdl.errors import GGPError
from gdl.processes.remote import RemoteFunction
from ggp.authoring.template import TEMPLATE
from ggp.protocol.background import in_background
from ggp.protocol.candidates import PlayerOptions
from ggp.protocol.search_service import Choose, Prepare, Prepared, SearchService

# A small game compiles the kernels that every game needs, while there is no match yet.
_WARM_UP = Prepare(TEMPLATE.read_text(), 1, warm_up=True)


class SearchProcess:
    def __init__(self, options: PlayerOptions) -> None:
        self._options = options
        self._lock = threading.RLock()
        self._start()

    @property
    def idle(self) -> bool:
        return self._answer.done()

    def prepare(self, request: Prepare) -> Future[Prepared]:
        """The warm-up is waited for, and so is work on these rules, as after a preview. Any other is dropped."""
        with self._lock:
            useful = isinstance(self._request, Prepare) and self._request.rules == request.rules
            failed = self.idle and self._answer.exception() is not None
            if failed or not (self.idle or useful or not self._warmed_up.done()):
                self._restart()
            return self._ask(request)

    def choose(self, request: Choose) -> Future[str]:
        with self._lock:
            return self._ask(request)

    def interrupt(self) -> None:
        """Ends a search. A compile goes on, as the next match is likely to have the same rules."""
        with self._lock:
            if isinstance(self._request, Choose) and not self.idle:
                self._restart()

    def close(self) -> None:
        self._remote.stop()

    def _restart(self) -> None:
        self.close()
        self._start()

    def _start(self) -> None:
        self._remote = RemoteFunction(partial(SearchService, self._options))
        self._answer: Future[Any] = Future()
        self._answer.set_result(None)
        self._warmed_up = self._ask(_WARM_UP)

    def _ask(self, request: Prepare | Choose) -> Future[Any]:
        remote, earlier = self._remote, self._answer

        def exchange() -> Any:
            wait([earlier])
            if request is not self._request and request is not _WARM_UP:
                raise GGPError("A later request has taken the place of this one.")
            remote.send(request)
            if (answer := remote.receive()) is None:
                raise GGPError("The search process has died.")
            return answer

        self._request = request
        self._answer = in_background(exchange)
        return self._answer
