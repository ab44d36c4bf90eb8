"""benchmarks/corpus_replay.py must notice each way in which a game can differ from its trace."""

import gzip
import json
import subprocess
import sys
from pathlib import Path

SCRIPT = Path(__file__).parents[2] / "benchmarks" / "corpus_replay.py"

RULES = """(role Solo) (init Start) (legal Solo go) (legal Solo stay) (goal Solo 100)
(<= (next done) (does Solo go)) (<= terminal (true done))"""
UNSAFE = f"{RULES} (<= (legal Solo ?move) (true done))"

FIRST = {"facts": ["start"], "terminal": False, "legal": [["go", "stay"]], "moves": ["go"]}
LAST = {"facts": ["done"], "terminal": True, "goals": [100]}


def replay(folder, games):
    """Each game is its rules, what to expect of them, and the steps of one match."""
    rows = [f"{name}\t{expect}" for name, (_, expect, _) in games.items()]
    (folder / "index.tsv").write_text("\n".join(["name\texpect", *rows]))
    for name, (rules, _, steps) in games.items():
        (folder / f"{name}.kif").write_text(rules)
        trace = {"roles": ["solo"], "matches": [{"steps": steps}]}
        (folder / f"{name}.json.gz").write_bytes(gzip.compress(json.dumps(trace).encode()))
    return subprocess.run([sys.executable, SCRIPT, folder], capture_output=True, text=True)


def test_a_corpus_that_agrees(tmp_path):
    result = replay(tmp_path, {"good": (RULES, "replay", [FIRST, LAST]), "unsafe": (UNSAFE, "refuse", [])})
    assert result.returncode == 0
    assert "Agree: 2 of 2, with 1 refused\nCompiled: 1 of 1" in result.stdout


def test_every_disagreement_is_named(tmp_path):
    games = {
        "facts": (RULES, "replay", [FIRST, LAST | {"facts": []}]),
        "legal": (RULES, "replay", [FIRST | {"legal": [["go"]]}, LAST]),
        "terminal": (RULES, "replay", [FIRST | {"terminal": True}]),
        "goals": (RULES, "replay", [FIRST, LAST | {"goals": [0]}]),
        "no_goal": (RULES, "replay", [FIRST, LAST | {"goals": [None]}]),
        "accepted": (RULES, "refuse", []),
        "refused": (UNSAFE, "replay", []),
    }
    result = replay(tmp_path, games)
    assert result.returncode == 1
    assert result.stdout.endswith(f"Disagree: {', '.join(games)}\n")
