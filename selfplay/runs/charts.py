"""Each generation's figures, in a file that TensorBoard reads."""

import io
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter

from engines.storage import StorageError, write_atomically
from selfplay.runs.ladder import playouts_of
from selfplay.runs.reports import GenerationReport


class Charts:
    """The file is begun anew from the run's history, so it has every generation once, however the run was stopped.

    TensorBoard's own writer is not used, as its thread hides a full disk.
    """

    def __init__(self, folder: Path, history: Sequence[GenerationReport]) -> None:
        earlier = list(folder.glob("events.out.tfevents.*.ggp"))
        self._path = folder / f"events.out.tfevents.{time.time():.6f}.ggp"
        # A TensorBoard that is running forgets what it has read when it meets a START.
        opening = [Event(file_version="brain.Event:2"), Event(step=0, session_log=SessionLog(status=SessionLog.START))]
        finished, events = time.time(), []
        for report in reversed(history):  # the pauses between commands are left out
            events.append(_event(report, finished))
            finished -= report.seconds
        write_atomically(self._path, _records([*opening, *reversed(events)]))
        for path in earlier:
            path.unlink()

    def add(self, report: GenerationReport) -> None:
        try:
            with self._path.open("ab") as file:
                file.write(_records([_event(report, time.time())]))
        except OSError as error:
            raise StorageError(f"Cannot write {self._path}: {error.strerror}.") from error


def _figures(report: GenerationReport) -> Iterator[tuple[str, float | None]]:
    for name in ("games", "positions", "evaluations_per_second", "length", "seconds"):
        yield f"selfplay/{name}", getattr(report, name)
    yield from ((f"loss/{name}", loss) for name, loss in report.losses.items())
    yield from ((f"held_out_loss/{name}", loss) for name, loss in report.held_out_losses.items())
    if report.games:
        yield from ((f"wins/{role}", wins / report.games) for role, wins in report.wins.items())
        yield "selfplay/draws", report.draws / report.games
    yield "score/exploitability", report.exploitability
    yield "score/uct_playouts", playouts_of(report.against_uct) if report.against_uct else None
    for name in ("against_previous", "against_opponent", "against_uct", "against_best"):
        if score := getattr(report, name):
            yield f"score/{name}", score.score
            yield f"goal/{name}", score.goal


def _event(report: GenerationReport, finished: float) -> Event:
    values = [Summary.Value(tag=tag, simple_value=value) for tag, value in _figures(report) if value is not None]
    return Event(wall_time=finished, step=report.generation, summary=Summary(value=values))


def _records(events: Sequence[Event]) -> bytes:
    writer = RecordWriter(content := io.BytesIO())
    for event in events:
        writer.write(event.SerializeToString())
    return content.getvalue()
