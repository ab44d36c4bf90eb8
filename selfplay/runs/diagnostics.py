"""Diagnostics: signs in a run's figures that training is going wrong."""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from selfplay.runs.reports import GenerationReport

DRIFT = 0.25  # of the games
DRIFT_GENERATIONS = 10
STALL_GENERATIONS = 8
STALL_SCORE = 0.53
GATE_GENERATIONS = 5
QUIET_GENERATIONS = 20

STALLED = "Strength has stalled"


def diagnose(reports: Sequence[GenerationReport], score_against: Callable[[int], float]) -> list[str]:
    """On the newest of a run's reports; `score_against` plays its generation against an earlier one.

    Each thing is said when it starts to be so, and not again for a while.
    """
    said = {remark.partition(":")[0] for report in reports[-QUIET_GENERATIONS:] for remark in report.remarks}
    remarks = [
        *_no_games(reports[-1]),
        *_drift(reports),
        *_shut_gate(reports),
        *(() if STALLED in said else _stall(reports, score_against)),
    ]
    return [remark for remark in remarks if remark.partition(":")[0] not in said]


def _no_games(report: GenerationReport) -> Iterator[str]:
    if not report.games:
        yield (
            f"No game ended: gen{report.generation} learned nothing. The games go on, and are learned from "
            "when they end. If they never do, `ggp check` says why, and `longest_game` can stop them sooner."
        )


def _drift(reports: Sequence[GenerationReport]) -> Iterator[str]:
    *earlier, newest = reports[-DRIFT_GENERATIONS - 1 :]
    games = sum(report.games for report in earlier)
    if len(earlier) < 3 or len(newest.wins) < 2 or not games or not newest.games:
        return
    before = {role: sum(report.wins[role] for report in earlier) / games for role in newest.wins}
    role = max(before, key=lambda role: abs(newest.wins[role] / newest.games - before[role]))
    now = newest.wins[role] / newest.games
    if abs(now - before[role]) > max(DRIFT, 2 * math.sqrt(1 / newest.games + 1 / games)):  # four standard errors
        yield (
            f"One seat's wins have drifted: {role} won {now:.0%} of gen{newest.generation}'s games, and "
            f"{before[role]:.0%} in the {len(earlier)} generations before. Either the game favours a seat, or one "
            "side's play has collapsed."
        )


def _stall(reports: Sequence[GenerationReport], score_against: Callable[[int], float]) -> Iterator[str]:
    """Short matches between neighbours only raise the suspicion. Gains shrink as a run goes on, so a long match
    against the net of half as much training has to bear it out.
    """
    steps = [report.against_previous.score for report in reports[-STALL_GENERATIONS:] if report.against_previous]
    newest, earlier = reports[-1].generation, reports[-1].generation // 2
    due = len(steps) == STALL_GENERATIONS and newest % STALL_GENERATIONS == 0 and newest > STALL_GENERATIONS
    due &= reports[-1].exploitability is None  # near an equilibrium, a better net does not beat a worse one
    if due and np.mean(steps) <= 0.51 and (score := score_against(earlier)) <= STALL_SCORE:
        yield (
            f"{STALLED}: gen{newest} scores {score:.0%} against gen{earlier}. The game may be learned; if not, try a "
            "larger net or more simulations."
        )


def _shut_gate(reports: Sequence[GenerationReport]) -> Iterator[str]:
    newest = reports[-1]
    if newest.best is not None and newest.generation - newest.best >= GATE_GENERATIONS:
        yield (
            f"The gate has stayed shut: the workers have played with gen{newest.best} for "
            f"{newest.generation - newest.best} generations. Consider a lower evaluation.gate, or none."
        )
