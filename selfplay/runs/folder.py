"""A run's folder: what it holds, and in which order it is written."""

import contextlib
import hashlib
import itertools
import json
import re
import shutil
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock, Timeout

from engines.circuit.circuit import Circuit
from engines.circuit.engine import CompiledEngine, circuit_of
from engines.interface import Engine
from engines.storage import Arrays, Format, StorageError, read_bytes, write_atomically
from gdl.errors import GGPError
from gdl.rulesheet import Rulesheet
from nets.checkpoint import Checkpoint, Snapshot, describe_game
from selfplay.experience.episodes import Episodes
from selfplay.runs.reports import GenerationReport

RUN = Format("run", 1)
MANIFEST = Format("generation", 1)
LEARNER = Format("learner", 1)
METRICS = Format("metrics", 1)
CONFIG_SIGNATURE, CONFIG_END = "# ggp config, version ", "# The end of the config.\n"
CONFIG_HEADER = f"{CONFIG_SIGNATURE}2: the settings that this run was last trained with, defaults included.\n"

NET_FILE = "net.safetensors"
SET_ASIDE = "set_aside"
RESUMABLE = 2  # generations: the newest, and one to fall back on

_MALFORMED = ValueError, TypeError, KeyError, AttributeError  # a report is plain JSON, with no checksum


@dataclass
class _Game:
    name: str
    label: str
    options: dict[str, str]
    identity: str
    rules: str


@dataclass
class _Net:
    blocks: int | None
    channels: int | None
    pooling: bool
    board: str
    axes: list[list[str]]
    symmetries: bool
    score_input: bool
    builder: str | None
    kind: Literal["auto", "patterns", "residual"] = "residual"
    arguments: dict[str, Any] | None = None


@dataclass
class _Header:
    game: _Game
    method: str
    seed: int
    net: _Net


@dataclass
class _Manifest:
    finished: float
    report: GenerationReport | None
    net: str | None = None


class Run:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @property
    def exists(self) -> bool:
        return (self.folder / "run.json").is_file()

    @cached_property
    def header(self) -> dict[str, Any]:
        """The game, the method, the seed, and the settings that gave the net its shape."""
        return RUN.read_json(self.folder / "run.json", _Header)

    def engine(self) -> Engine:
        """From the compiled rules that the run stores, so that it needs no Prolog."""
        return CompiledEngine(Circuit.load(self.folder / "machine.safetensors"))

    def generations(self, whole: bool = True) -> list[int]:
        """Those that count, as a generation's manifest is written last; or else all that have a folder."""
        return _numbers(path.parent if whole else path for path in self.folder.glob("gen*" + "/manifest.json" * whole))

    def manifest(self, generation: int) -> dict[str, Any]:
        return MANIFEST.read_json(self.folder / f"gen{generation}" / "manifest.json", _Manifest)

    def reports(self, up_to: int) -> list[GenerationReport]:
        """From the manifests; where one is damaged, or its generation was removed, from the metrics."""
        reports = {}
        with contextlib.suppress(StorageError):
            for line in read_bytes(self.folder / "metrics.jsonl").splitlines():
                with contextlib.suppress(*_MALFORMED):
                    stored = {key: value for key, value in json.loads(line).items() if key not in METRICS.stamp({})}
                    reports[stored["generation"]] = GenerationReport.from_stored(stored)
        for generation in filter(None, self.generations()):
            with contextlib.suppress(StorageError, *_MALFORMED):
                reports[generation] = GenerationReport.from_stored(self.manifest(generation)["report"])
        return [reports[generation] for generation in range(1, up_to + 1) if generation in reports]

    def checkpoint(self, generation: int) -> Checkpoint:
        return Checkpoint.read(self.folder / f"gen{generation}" / NET_FILE)

    def holds(self, generation: int | None, net: str | None) -> bool:
        """Whether that generation is here, with the net of that fingerprint."""
        present = generation is not None and generation in self.generations()
        return present and fingerprint(self.checkpoint(generation or 0).snapshot) == net

    def learner_state(self, generation: int) -> tuple[dict[str, Any], Arrays]:
        return LEARNER.read(self._learner_file(generation))

    def replay_files(self, up_to: int) -> list[Path]:
        return [path for generation in range(1, up_to + 1) if (path := self._replay_file(generation)).exists()]

    @property
    def training(self) -> bool:
        """Whether a process has claimed it. The system frees the lock of one that was killed."""
        lock = self.folder / ".lock"
        try:
            with FileLock(lock, timeout=0) if lock.exists() else contextlib.nullcontext():
                return False
        except OSError as error:
            return isinstance(error, Timeout)

    @contextlib.contextmanager
    def claimed(self) -> Iterator[None]:
        """For the one process that may write here. Readers need no lock, as every write is atomic."""
        lock = FileLock(self.folder / ".lock", timeout=0.5)  # `training` takes it for a moment
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            lock.acquire()
        except Timeout:
            raise GGPError(
                f"Another process is training {self.folder}. Wait for it, or choose another --run."
            ) from None
        except OSError as error:
            raise StorageError(f"Cannot write to {self.folder}: {error.strerror}.") from error
        try:
            for partial in [*self.folder.glob(".*.partial"), *self.folder.glob("*/.*.partial")]:
                partial.unlink(missing_ok=True)
            yield
        finally:
            lock.release()

    def create(self, rules: Rulesheet, engine: Engine, fixed: dict[str, Any]) -> None:
        self.header = {"game": describe_game(rules), **fixed}
        RUN.write_json(self.folder / "run.json", self.header)
        write_atomically(self.folder / "rules.gdl", rules.text)
        circuit_of(engine).save(self.folder / "machine.safetensors")

    def write_config(self, text: str) -> None:
        write_atomically(self.folder / "config.yaml", CONFIG_HEADER + text + CONFIG_END)

    def write_generation(
        self,
        generation: int,
        snapshot: Snapshot,
        learner_state: tuple[dict[str, Any], Arrays],
        episodes: Episodes | None = None,
        report: GenerationReport | None = None,
    ) -> None:
        folder = self.folder / f"gen{generation}"
        Checkpoint(folder / NET_FILE, self.header["game"], snapshot).write()
        LEARNER.write(self._learner_file(generation), *learner_state)
        if episodes is not None:
            episodes.write(self._replay_file(generation))
        manifest = {"finished": time.time(), "net": fingerprint(snapshot), "report": report and asdict(report)}
        MANIFEST.write_json(folder / "manifest.json", manifest)
        if report is not None:
            metrics = self.folder / "metrics.jsonl"
            write_atomically(metrics, (read_bytes(metrics) if metrics.exists() else b"") + _metrics_line(report))

    def rewrite_metrics(self, history: Sequence[GenerationReport]) -> None:
        """A run may have been stopped between writing a manifest and adding its line."""
        write_atomically(self.folder / "metrics.jsonl", b"".join(map(_metrics_line, history)))

    def prune(self, history: Sequence[GenerationReport], remembered: int) -> None:
        """Drop the learner states and games that neither the newest generation nor the one before needs to resume."""
        oldest = history[-1].generation - RESUMABLE + 1
        for generation in _numbers(path.parent for path in self.folder.glob("gen*/learner.safetensors")):
            if generation < oldest:
                self._learner_file(generation).unlink()
        for report in (report for report in reversed(history) if report.generation <= oldest):
            if remembered <= 0:
                for generation in _numbers(self.folder.glob("replay/gen*.safetensors")):
                    if generation <= report.generation:
                        self._replay_file(generation).unlink()
                return
            remembered -= report.positions

    def remove(self, generation: int) -> None:
        """Its line in the metrics stays, and its games for as long as `prune` leaves them."""
        folder = self.folder / f"gen{generation}"
        (folder / "manifest.json").unlink(missing_ok=True)  # first, so that half a generation never counts
        shutil.rmtree(folder, ignore_errors=True)

    def set_aside(self, generation: int) -> None:
        """Make way for a generation that is trained again, and destroy nothing: a later release may read it."""
        home, source = self.folder / SET_ASIDE, self.folder / f"gen{generation}"
        names = itertools.chain([source.name], (f"{source.name}-{n}" for n in itertools.count(2)))
        home.mkdir(exist_ok=True)
        with contextlib.suppress(FileNotFoundError):
            self._replay_file(generation).rename(source / "replay.safetensors")
        source.rename(next(home / name for name in names if not (home / name).exists()))

    def _learner_file(self, generation: int) -> Path:
        return self.folder / f"gen{generation}" / "learner.safetensors"

    def _replay_file(self, generation: int) -> Path:
        return self.folder / "replay" / f"gen{generation}.safetensors"


def fingerprint(snapshot: Snapshot) -> str:
    digest = hashlib.sha256()
    for _, array in sorted(snapshot.arrays.items()):
        digest.update(array.tobytes())
    return digest.hexdigest()[:16]


def _numbers(paths: Iterable[Path]) -> list[int]:
    matches = (re.fullmatch(r"gen(0|[1-9][0-9]*)(\.safetensors)?", path.name) for path in paths)
    return sorted(int(match[1]) for match in matches if match)


def _metrics_line(report: GenerationReport) -> bytes:
    return json.dumps(METRICS.stamp(asdict(report))).encode() + b"\n"
