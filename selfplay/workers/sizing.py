"""How many workers a machine has room for."""

from engines.resources import free_memory, usable_cores

WORKER_BYTES = 700_000_000
CUDA_WORKER_BYTES = 2_000_000_000  # an allowance: CUDA's libraries are large
CARD_BYTES = 1_000_000_000  # likewise, on the GPU, for a worker's context and graphs
MOST_DEFAULT_WORKERS = 16  # one learner cannot keep up with more


def default_workers(gpu_memory: int | None = None) -> int:
    """As many as there are cores and memory for, beside the learner. `gpu_memory` is the free bytes of their GPU."""
    fitting = free_memory() // WORKER_BYTES
    if gpu_memory is not None:
        fitting = min(free_memory() // CUDA_WORKER_BYTES, gpu_memory // CARD_BYTES)
    return max(1, min(usable_cores(), fitting - 1, MOST_DEFAULT_WORKERS))
