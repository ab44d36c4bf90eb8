"""Stands in for torch.cuda on a CPU. It shows what a graph would compute, and nothing about streams or memory."""

import contextlib
from unittest.mock import Mock

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves


class Graph(TorchDispatchMode):
    """As CUDA's does, it repeats the same operations on the same memory, and runs none of the net's Python."""

    def __init__(self):
        super().__init__()
        self.operations = []

    def __torch_dispatch__(self, operation, types, arguments=(), options=None):
        results = operation(*arguments, **options or {})
        assert all(map(torch.is_tensor, tree_leaves(results))), f"{operation} would wait for the card"
        self.operations.append((operation, arguments, options or {}, results))
        return results

    def replay(self):
        for operation, arguments, options, results in self.operations:
            for old, new in zip(tree_leaves(results), tree_leaves(operation(*arguments, **options)), strict=True):
                if old.data_ptr() != new.data_ptr():
                    old.copy_(new)


def install(monkeypatch):
    for name in ("Stream", "current_stream", "graph_pool_handle"):
        monkeypatch.setattr(torch.cuda, name, Mock())
    for name in ("device", "stream"):
        monkeypatch.setattr(torch.cuda, name, contextlib.nullcontext)
    monkeypatch.setattr(torch.cuda, "CUDAGraph", Graph)
    monkeypatch.setattr(torch.cuda, "graph", lambda graph, pool, stream, capture_error_mode: graph)
    monkeypatch.setattr(torch._C, "_cuda_clearCublasWorkspaces", Mock(), raising=False)
    monkeypatch.setattr(torch.Tensor, "pin_memory", torch.Tensor.clone)
