"""The optional dependencies that exporting needs."""

import importlib

from gdl.errors import GGPError

MODULES = {"onnx": ("onnx", "onnxscript", "onnxruntime"), "pettingzoo": ("gymnasium", "pettingzoo")}


def require_extra(extra: str) -> None:
    for module in MODULES[extra]:
        try:
            importlib.import_module(module)
        except ImportError as error:
            raise GGPError(
                f"This needs ggp's {extra} extra ({error}). In ggp's source folder, run: pip install \".[{extra}]\""
            ) from error
