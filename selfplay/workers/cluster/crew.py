"""Keeping a worker on each core of a cluster, while nodes and workers come and go."""

import pickle
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import ray
from ray.exceptions import RayError, RayTaskError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from gdl.errors import GGPError
from selfplay.config.schema import Config
from selfplay.experience.episodes import Episodes
from selfplay.methods.base import Job
from selfplay.workers.cluster.actor import Worker
from selfplay.workers.pool import MOST_FAILURES
from selfplay.workers.resources import CUDA_WORKER_BYTES, WORKER_BYTES
from selfplay.workers.stalls import Vigil

WORKERS_ON_A_GPU = 16  # at most: each has its own context there, and Ray does not say how much memory a card has


@dataclass(frozen=True)
class Node:
    id: str
    name: str
    places: int  # for workers
    gpus: float  # that they share

    @staticmethod
    def of(entry: dict[str, Any], use_gpus: bool) -> "Node":
        resources = entry["Resources"]
        gpus, memory = resources.get("GPU", 0) * use_gpus, resources.get("memory", 0)
        fitting = min(memory // CUDA_WORKER_BYTES, gpus * WORKERS_ON_A_GPU) if gpus else memory // WORKER_BYTES
        places = min(resources.get("CPU", 0), max(1, fitting))
        name = f"{entry['NodeManagerAddress']} (node {entry['NodeID'][:6]})"
        return Node(entry["NodeID"], name, int(places), gpus)


class Hand:
    """One worker, as the learner sees it. Nothing here waits for it."""

    def __init__(self, node: Node, actor: Any, patience: float) -> None:
        self.node, self._actor, self._patience = node, actor, patience
        self.task: Any = None  # Ray's reference to the piece that it is playing
        self.share = 0.0  # of a round, that this piece is
        self.started = False  # it may have to wait for its core, if other programs use the cluster
        self._question, self._vigil = actor.processor_seconds.remote(), Vigil(patience)

    def give(self, order: Any, quota: int, share: float) -> None:
        self.task, self.share, self._vigil = self._actor.play.remote(order, quota), share, Vigil(self._patience)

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
        return self.task is not None and self._vigil.stalled(used)

    def dismiss(self) -> None:
        ray.kill(self._actor)


class Crew:
    """`asked` is the config before its defaults were worked out for the learner's machine."""

    def __init__(self, job: Job, seed: np.random.SeedSequence, asked: Config, notify: Callable[[str], None]) -> None:
        self.hands: list[Hand] = []
        self._job, self._patience = ray.put(pickle.dumps(job)), job.config.stall_seconds
        self._seed, self._most, self._use_gpus, self._notify = seed, asked.workers, asked.device != "cpu", notify
        self._arithmetic = asked.net.asked_inference
        self._actors: Any = ray.remote(Worker)
        self._nodes: dict[str, Node] = {}
        self._failures = Counter[str]()  # in a row, by node
        self._last_fate = ""

    def follow_the_cluster(self) -> None:
        alive = (Node.of(entry, self._use_gpus) for entry in ray.nodes() if entry["Alive"])
        nodes = {node.id: node for node in alive if node.places}
        for node in (node for node in self._nodes.values() if node.id not in nodes):
            self._notify(f"{node.name} has left the cluster.")
        for node in (node for node in nodes.values() if node.id not in self._nodes):
            self._notify(f"{node.name} joins, with room for {node.places} worker{'s' * (node.places > 1)}.")
        self._nodes = nodes
        for hand in [hand for hand in self.hands if hand.node.id not in nodes]:
            self._dismiss(hand)
        usable = [node for node in nodes.values() if not self._given_up(node)]
        if nodes and not usable and not self.hands:
            raise GGPError(f"Self-play fails on every node of the Ray cluster. The last worker {self._last_fate}.")
        taken = Counter(hand.node.id for hand in self.hands)
        free = [(place, node) for node in usable for place in range(taken[node.id], node.places)]
        free.sort(key=lambda entry: entry[0])  # so that fewer workers than cores are spread over the nodes
        self.hands += [self._hire(node) for _, node in free[: self._most and self._most - len(self.hands)]]

    def look_for_stalls(self) -> None:
        for hand in list(self.hands):
            try:
                if hand.stalled():
                    self._lose(hand, f"stalled (it did no work for {self._patience:g} s)")
            except RayError as error:
                self._lose(hand, _fate(error))

    def finished(self, seconds: float) -> list[tuple[float, Episodes]]:
        """Pieces, with their shares of a round. It waits this long for the first."""
        busy, pieces = {hand.task: hand for hand in self.hands if hand.task is not None}, []
        ray.wait(list(busy), timeout=seconds)
        for hand in map(busy.__getitem__, ray.wait(list(busy), num_returns=len(busy), timeout=0)[0]):
            try:
                pieces.append((hand.share, hand.take()))
                self._failures[hand.node.id] = 0
            except RayError as error:
                self._lose(hand, _fate(error))
        return pieces

    def close(self) -> None:
        for hand in list(self.hands):
            self._dismiss(hand)

    def _hire(self, node: Node) -> Hand:
        gpus = 1 / -(-node.places // node.gpus) if node.gpus else 0  # they share the node's evenly
        actor = self._actors.options(
            num_cpus=1,
            num_gpus=int(gpus * 10_000) / 10_000,  # Ray counts in ten-thousandths
            max_concurrency=2,
            scheduling_strategy=NodeAffinitySchedulingStrategy(node.id, soft=False),
        ).remote(self._job, self._seed.spawn(1)[0], "auto" if gpus else "cpu", self._arithmetic)
        return Hand(node, actor, self._patience)

    def _given_up(self, node: Node) -> bool:
        """One accident may take all of a node's workers at once."""
        return self._failures[node.id] >= MOST_FAILURES * min(node.places, self._most or node.places)

    def _lose(self, hand: Hand, fate: str) -> None:
        self._dismiss(hand)
        self._failures[hand.node.id] += 1
        self._last_fate = fate
        if not any(entry["Alive"] and entry["NodeID"] == hand.node.id for entry in ray.nodes()):
            return  # that is said once for the node, not for each of its workers
        outcome = "and too many have: that node is left out" if self._given_up(hand.node) else "and is replaced"
        self._notify(f"A self-play worker on {hand.node.name} {fate}, {outcome}.")

    def _dismiss(self, hand: Hand) -> None:
        self.hands.remove(hand)
        hand.dismiss()


def _fate(error: RayError) -> str:
    cause = error.cause if isinstance(error, RayTaskError) else getattr(error, "cause", None)
    if isinstance(cause, GGPError):
        return f"failed ({cause})"
    if "ModuleNotFoundError" in str(error):
        return "failed (a module is missing: install the same ggp on every node)"
    return f"failed ({type(cause).__name__}: {cause})" if isinstance(error, RayTaskError) else "died"
