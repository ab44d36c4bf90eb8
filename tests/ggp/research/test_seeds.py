import csv
import io
import json
from pathlib import Path

import numpy as np
import pytest

import ggp
from ggp import seeds
from ggp.config_files import read_request
from selfplay.runs.folder import Run, fingerprint
from selfplay.runs.groups import across_seeds
from tests import small_games
from tests.selfplay.running import TABLE

FLAGS = [f"--set={key}={value}" for key, value in (TABLE | {"evaluation.games": 10}).items()]


@pytest.fixture
def group(cli):
    Path("nim.gdl").write_text(small_games.NIM)
    status, printed, _ = cli("train", "nim.gdl", "--seeds=3", "--seed=4", "--generations=2", "--workers=1", *FLAGS)
    assert status == 0 and "Seed 6 (3 of 3)" in printed and "ggp rate runs/nim-seeds" in printed
    return "runs/nim-seeds"


@pytest.mark.parametrize(("count", "t"), [(2, 12.706), (3, 4.303), (5, 2.776), (10, 2.262), (100, 1.984)])
def test_the_interval_is_students(count, t):
    mean, low, high = across_seeds(figures := list(range(count)))
    assert (mean - low, high - mean) == pytest.approx([t * np.std(figures, ddof=1) / count**0.5] * 2, rel=5e-4)


def test_each_seed_is_the_run_that_the_seed_alone_gives(group, cli):
    cli("train", "nim.gdl", "--seed=5", "--generations=2", "--workers=1", *FLAGS)
    first, second, alone = (
        fingerprint(Run(Path(folder)).checkpoint(2).snapshot)
        for folder in (f"{group}/seed4", f"{group}/seed5", "runs/nim")
    )
    assert first != second == alone
    assert cli("train", group, "--generations=3", "--workers=1")[0] == 0
    reports = ggp.train(group, seeds=4, generations=3, workers=1)
    assert [(one.run.name, len(one.generations)) for one in reports[2:]] == [("seed6", 0), ("seed7", 3)]
    for arguments, message in [
        (["train", "nim.gdl", "--run", group], "holds a group of seeds"),
        (["train", "nim.gdl", "--seeds=2", "--run=runs/nim"], "is a single run"),
        (["train", "nim.gdl", "--seeds=0"], "from 1 to 100"),
        (["match", "latest", "random", "--run", group], f"such as {group}/seed4"),
    ]:
        assert message in cli(*arguments)[2]


def test_rate_and_report_treat_the_seeds_as_one(group, cli):
    rated = json.loads(cli("rate", group, "--games=4", "--seed=0", "--json")[1])
    elos = [rating["elo"] for rating in rated["ratings"] if rating["player"].endswith("/gen2")]
    (one,) = rated["groups"]
    assert (one["group"], one["seeds"]) == (group, 3)
    assert (one["elo"], one["low"], one["high"]) == pytest.approx(across_seeds(elos))

    *own, mean = (row for row in csv.DictReader(io.StringIO(cli("report", "--csv")[1])) if row["generation"] == "2")
    assert ([row["seeds"] for row in own], mean["run"], mean["seeds"]) == ([""] * 3, group, "3")
    assert [int(mean[key]) for key in ("elo", "elo_low", "elo_high")] == [round(x) for x in across_seeds(elos)]
    scores = [float(mean[key]) for key in ("score", "score_low", "score_high")]
    assert scores == pytest.approx(across_seeds([float(row["score"]) for row in own]), abs=1e-3)
    assert cli("report", group, "-o", "plots.svg")[0] == 0 and "mean of 3 seeds" in Path("plots.svg").read_text()
    assert "across seeds" in cli("rate", "--games=1")[1]


@pytest.mark.parametrize(
    ("trained", "limits"),
    [([0, 0, 0], [5, 5, 5]), ([5.1, 2, 0], ["gen7", 3, 5]), ([5, 5.2, 4.9], [5, 5, 5]), ([10, 6, 5], ["gen7", 4, 5])],
)
def test_an_interrupted_group_is_brought_level(trained, limits, monkeypatch):
    monkeypatch.setattr(seeds, "_minutes_trained", lambda run: trained[int(run.folder.name[-1])])
    monkeypatch.setattr(Run, "generations", lambda run: [0, 7])
    requests = seeds.seed_requests(read_request("chopsticks", {}, {"minutes": 5}), Path("group"), 3)
    assert [f"gen{n}" if (n := one.config.generations) else one.config.minutes for one in requests] == limits
