"""A user's own class, named as `module:Name`. Only a command line or a config can ask for one to be imported."""

import functools
import importlib
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gdl.errors import GGPError, did_you_mean

PLUGIN = re.compile(r"[^\W\d]\w*(\.[^\W\d]\w*)*:[^\W\d]\w*")

NetBuilder = Callable[..., Any]  # makes a torch module from a NetShape


@dataclass(frozen=True)
class Plugin:
    """It can be sent to a worker, which imports the module from the same folder."""

    name: str
    folder: str = field(default_factory=lambda: str(Path.cwd()))

    def __call__(self, *arguments: Any, **settings: Any) -> Any:
        maker = self.load()
        try:
            return maker(*arguments, **settings)
        except GGPError:
            raise
        except Exception as error:
            raise GGPError(f"{self.name} could not be made: {type(error).__name__}: {error}") from error

    def load(self, kind: str = "class") -> Callable[..., Any]:
        if not PLUGIN.fullmatch(self.name):
            raise GGPError(f"'{self.name}' does not name a {kind}. Write module:Name, as in my_nets:Tower.")
        module_name, _, attribute = self.name.partition(":")
        if self.folder not in sys.path:
            sys.path.append(self.folder)  # last, so that it hides nothing
        try:
            importlib.invalidate_caches()
            module = importlib.import_module(module_name)
        except Exception as error:
            raise GGPError(f"Cannot import {module_name}, for {self.name}: {type(error).__name__}: {error}") from error
        maker: Callable[..., Any] | None = getattr(module, attribute, None)
        if not callable(maker):
            where = getattr(module, "__file__", None) or module_name
            raise GGPError(f"{where} has no {kind} '{attribute}'.{did_you_mean(attribute, dir(module))}")
        return maker


def name_of_maker(maker: Callable[..., Any]) -> str:
    while isinstance(maker, functools.partial):
        maker = maker.func
    if isinstance(maker, Plugin):
        return maker.name
    return f"{maker.__module__}:{getattr(maker, '__name__', type(maker).__name__)}"
