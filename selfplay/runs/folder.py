"""A run's folder: what it holds, and in which order it is written."""

from __future__ import annotations

import contextlib
import json
import re
import time
from collections.abc import Iterator
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from engines.circuit.machine import Machine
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
CONFIG_HEADER = "# ggp config, version 1: the settings that this run was last trained with, defaults included.\n"

NET_FILE = "net.safetensors"


class Run:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @property
    def exists(self) -> bool:
        return (self.folder / "run.json").is_file()

    @cached_property
    def header(self) -> dict[str, Any]:
        """The game, the method, the seed, and the settings that gave the net its shape."""
        return RUN.read_json(self.folder / "run.json")

    def machine(self) -> Machine:
        return Machine.load(self.folder / "machine.safetensors")

    def generations(self) -> list[int]:
        """Those that count: a generation's manifest is written last."""
        names = (path.parent.name for path in self.folder.glob("gen*/manifest.json"))
        return sorted(int(name[3:]) for name in names if re.fullmatch(r"gen(0|[1-9][0-9]*)", name))

    def manifest(self, generation: int) -> dict[str, Any]:
        return MANIFEST.read_json(self.folder / f"gen{generation}" / "manifest.json")

    def reports(self, up_to: int) -> list[GenerationReport]:
        """Of the generations whose manifests are whole."""
        reports = []
        for generation in range(1, up_to + 1):
            with contextlib.suppress(StorageError):
                reports.append(GenerationReport.from_stored(self.manifest(generation)["report"]))
        return reports

    def checkpoint(self, generation: int) -> Checkpoint:
        return Checkpoint.read(self.folder / f"gen{generation}" / NET_FILE)

    def learner_state(self, generation: int) -> tuple[dict[str, Any], Arrays]:
        return LEARNER.read(self._learner_file(generation))

    def replay_files(self, up_to: int) -> list[Path]:
        return [path for generation in range(1, up_to + 1) if (path := self._replay_file(generation)).exists()]

    @contextlib.contextmanager
    def claimed(self) -> Iterator[None]:
        """For the one process that may write here. Readers need no lock, as every write is atomic."""
        lock = FileLock(self.folder / ".lock", timeout=0)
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
                partial.unlink()
            yield
        finally:
            lock.release()

    def create(self, rules: Rulesheet, machine: Machine, fixed: dict[str, Any]) -> None:
        self.header = {"game": describe_game(rules), **fixed}
        RUN.write_json(self.folder / "run.json", self.header)
        write_atomically(self.folder / "rules.gdl", rules.text)
        machine.save(self.folder / "machine.safetensors")

    def write_config(self, text: str) -> None:
        write_atomically(self.folder / "config.yaml", CONFIG_HEADER + text)

    def write_generation(
        self,
        generation: int,
        snapshot: Snapshot,
        learner_state: tuple[dict[str, Any], Arrays],
        episodes: Episodes | None = None,
        report: GenerationReport | None = None,
    ) -> None:
        folder = self.folder / f"gen{generation}"
        (folder / "manifest.json").unlink(missing_ok=True)  # of a damaged generation that this one replaces
        Checkpoint(folder / NET_FILE, self.header["game"], snapshot).write()
        LEARNER.write(self._learner_file(generation), *learner_state)
        if episodes is not None:
            episodes.write(self._replay_file(generation))
        MANIFEST.write_json(folder / "manifest.json", {"finished": time.time(), "report": report and asdict(report)})
        if report is not None:
            metrics = self.folder / "metrics.jsonl"
            write_atomically(metrics, (read_bytes(metrics) if metrics.exists() else b"") + _metrics_line(report))

    def rewrite_metrics(self, up_to: int) -> None:
        """From the manifests: a run may have been stopped between writing one and adding its line."""
        write_atomically(self.folder / "metrics.jsonl", b"".join(map(_metrics_line, self.reports(up_to))))

    def prune(self, newest: int, remembered: int) -> None:
        """Drop the learner states and games that neither this generation nor the one before needs to resume."""
        if newest >= 2:
            self._learner_file(newest - 2).unlink(missing_ok=True)
        for generation in range(newest - 1, 0, -1):
            if not self._replay_file(generation).exists():
                break
            if remembered <= 0:
                self._replay_file(generation).unlink()
            with contextlib.suppress(StorageError):
                remembered -= self.manifest(generation)["report"]["positions"]

    def _learner_file(self, generation: int) -> Path:
        return self.folder / f"gen{generation}" / "learner.safetensors"

    def _replay_file(self, generation: int) -> Path:
        return self.folder / "replay" / f"gen{generation}.safetensors"


def _metrics_line(report: GenerationReport) -> bytes:
    return json.dumps(METRICS.stamp(asdict(report))).encode() + b"\n"
