"""Keeping a worker on each core of a cluster, while nodes and workers come and go."""

import pickle
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import ray
from ray.exceptions import RayError, RayTaskError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from gdl.errors import GGPError, Notify
from gdl.processes.stalls import StallDetector
from selfplay.config.schema import Config
from selfplay.experience.episodes import Episodes
from selfplay.methods.base import Job
from selfplay.workers.cluster.actor import Worker
from selfplay.workers.pool import MOST_FAILURES
from selfplay.workers.sizing import CUDA_WORKER_BYTES, WORKER_BYTES

WORKERS_ON_A_GPU = 16  # at most: each has its own context there, and Ray does not say how much memory a card has


@dataclass(frozen=True)
class ClusterNode:
    id: str
    name: str
    places: int  # for workers
    gpus: float  # that they share

    @staticmethod
    def of(entry: dict[str, Any], use_gpus: bool) -> "ClusterNode":
        resources = entry["Resources"]
        gpus, memory = resources.get("GPU", 0) * use_gpus, resources.get("memory", 0)
        fitting = min(memory // CUDA_WORKER_BYTES, gpus * WORKERS_ON_A_GPU) if gpus else memory // WORKER_BYTES
        places = min(resources.get("CPU", 0), max(1, fitting))
        name = f"{entry['NodeManagerAddress']} (node {entry['NodeID'][:6]})"
        return ClusterNode(entry["NodeID"], name, int(places), gpus)


class WorkerHandle:
    """One worker, as the learner sees it. Nothing here waits for it."""

    def __init__(self, node: ClusterNode, actor: Any, patience: float) -> None:
        self.node, self._actor, self._patience = node, actor, patience
        self.task: Any = None  # Ray's reference to the piece that it is playing
        self.share = 0.0  # of a round, that this piece is
        self.started = False  # it may have to wait for its core, if other programs use the cluster
        self._question, self._detector = actor.processor_seconds.remote(), StallDetector(patience)

    def give(self, order: Any, quota: int, share: float) -> None:
        self.task, self.share = self._actor.play.remote(order, quota), share
        self._detector = StallDetector(self._patience)

    def take(self) -> Episodes:
        task, self.task = self.task, None
        episodes: Episodes = pickle.loads(ray.get(task, timeout=self._patience))
        return episodes

    def stalled(self) -> bool:
        """Call it every LOOK_SECONDS. Raises a RayError if the worker is dead."""
        used = None
        if ray.wait([self._question], timeout=0)[0]:
            used, self.started = ray.get(self._question), True
            self._question = self._actor.processor_seconds.remote()
        return self.task is not None and self._detector.stalled(used)

    def kill(self) -> None:
        ray.kill(self._actor)


class WorkerGroup:
    """`asked` is the config before its defaults were worked out for the learner's machine."""

    def __init__(self, job: Job, seed: np.random.SeedSequence, asked: Config, notify: Notify) -> None:
        self.workers: list[WorkerHandle] = []
        self._job, self._patience = ray.put(pickle.dumps(job)), job.config.stall_seconds
        self._seed, self._most, self._use_gpus, self._notify = seed, asked.workers, asked.device != "cpu", notify
        self._arithmetic = asked.net.asked_inference
        self._actors: Any = ray.remote(Worker)
        self._nodes: dict[str, ClusterNode] = {}
        self._failures = Counter[str]()  # in a row, by node
        self._last_failure = ""

    def follow_the_cluster(self) -> None:
        alive = (ClusterNode.of(entry, self._use_gpus) for entry in ray.nodes() if entry["Alive"])
        nodes = {node.id: node for node in alive if node.places}
        for node in (node for node in self._nodes.values() if node.id not in nodes):
            self._notify(f"{node.name} has left the cluster.")
        for node in (node for node in nodes.values() if node.id not in self._nodes):
            self._notify(f"{node.name} joins, with room for {node.places} worker{'s' * (node.places > 1)}.")
        self._nodes = nodes
        for worker in [worker for worker in self.workers if worker.node.id not in nodes]:
            self._remove(worker)
        usable = [node for node in nodes.values() if not self._given_up(node)]
        if nodes and not usable and not self.workers:
            raise GGPError(f"Self-play fails on every node of the Ray cluster. The last worker {self._last_failure}.")
        taken = Counter(worker.node.id for worker in self.workers)
        free = [(place, node) for node in usable for place in range(taken[node.id], node.places)]
        free.sort(key=lambda entry: entry[0])  # so that fewer workers than cores are spread over the nodes
        self.workers += [self._start_worker(node) for _, node in free[: self._most and self._most - len(self.workers)]]

    def look_for_stalls(self) -> None:
        for worker in list(self.workers):
            try:
                if worker.stalled():
                    self._lose(worker, f"stalled (it did no work for {self._patience:g} s)")
            except RayError as error:
                self._lose(worker, _failure(error))

    def finished(self, seconds: float) -> list[tuple[float, Episodes]]:
        """Pieces, with their shares of a round. It waits this long for the first."""
        busy, pieces = {worker.task: worker for worker in self.workers if worker.task is not None}, []
        ray.wait(list(busy), timeout=seconds)
        for worker in map(busy.__getitem__, ray.wait(list(busy), num_returns=len(busy), timeout=0)[0]):
            try:
                pieces.append((worker.share, worker.take()))
                self._failures[worker.node.id] = 0
            except RayError as error:
                self._lose(worker, _failure(error))
        return pieces

    def close(self) -> None:
        for worker in list(self.workers):
            self._remove(worker)

    def _start_worker(self, node: ClusterNode) -> WorkerHandle:
        gpus = 1 / -(-node.places // node.gpus) if node.gpus else 0  # they share the node's evenly
        actor = self._actors.options(
            num_cpus=1,
            num_gpus=int(gpus * 10_000) / 10_000,  # Ray counts in ten-thousandths
            max_concurrency=2,
            scheduling_strategy=NodeAffinitySchedulingStrategy(node.id, soft=False),
        ).remote(self._job, self._seed.spawn(1)[0], "auto" if gpus else "cpu", self._arithmetic)
        return WorkerHandle(node, actor, self._patience)

    def _given_up(self, node: ClusterNode) -> bool:
        """One accident may take all of a node's workers at once."""
        return self._failures[node.id] >= MOST_FAILURES * min(node.places, self._most or node.places)

    def _lose(self, worker: WorkerHandle, failure: str) -> None:
        self._remove(worker)
        self._failures[worker.node.id] += 1
        self._last_failure = failure
        if not any(entry["Alive"] and entry["NodeID"] == worker.node.id for entry in ray.nodes()):
            return  # that is said once for the node, not for each of its workers
        outcome = "and too many have: that node is left out" if self._given_up(worker.node) else "and is replaced"
        self._notify(f"A self-play worker on {worker.node.name} {failure}, {outcome}.")

    def _remove(self, worker: WorkerHandle) -> None:
        self.workers.remove(worker)
        worker.kill()


def _failure(error: RayError) -> str:
    cause = error.cause if isinstance(error, RayTaskError) else getattr(error, "cause", None)
    if isinstance(cause, GGPError):
        return f"failed ({cause})"
    if "ModuleNotFoundError" in str(error):
        return "failed (a module is missing: install the same ggp on every node)"
    return f"failed ({type(cause).__name__}: {cause})" if isinstance(error, RayTaskError) else "died"
