"""The examples for researchers, in short form, and the notebook."""

import re
import runpy
from pathlib import Path

import nbformat
import pytest
import torch
from nbclient import NotebookClient

import ggp
from tests import small_games
from tests.small_games import game

EXAMPLES = Path(__file__).parents[3] / "examples"


def example(name):
    assert len((EXAMPLES / name).read_text().splitlines()) < 80
    torch.manual_seed(0)
    return runpy.run_path(str(EXAMPLES / name))


@pytest.mark.parametrize(("rules", "least"), [(small_games.NIM, 0.85), (small_games.KUHN, 0.54)], ids=["nim", "kuhn"])
def test_ppo_beats_random(rules, least):
    ppo = example("ppo.py")
    assert ppo["goal_against_random"](game(rules), ppo["train"](game(rules), 600, most_rounds=6), 2000) > least


def test_alphazero_learns_to_win_with_no_search():
    alphazero, nim = example("alphazero.py"), game(small_games.NIM)
    player = alphazero["Player"](alphazero["train"](nim, generations=2), sims=0)
    moves = [player.choose(nim.state([f"(pile {pile})", "(control ann)"]), "ann") for pile in (10, 7, 3)]
    assert moves == ["(take 2)", "(take 3)", "(take 3)"]


def test_the_probe(run):
    shares = example("probe.py")["probe"](run)["the choices left in the game"]
    assert list(shares) == ["gen0", "latest"] and all(0.1 < share < 1 for share in shares.values())


def test_the_notebook(workspace):
    notebook = nbformat.read(EXAMPLES / "notebook.ipynb", as_version=4)
    NotebookClient(notebook, timeout=600, kernel_name="python3").execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    board, bar, training, match, analysis = (
        o["data"]["text/html"] for o in outputs if "text/html" in o.get("data", {})
    )
    assert "<pre" in board and "<span style" in board
    assert re.search(r'<progress value="1.000"></progress> .*gen2.*policy loss', bar)
    assert "<th>losses.policy</th>" in training and training.count("<tr>") == 3
    assert "<td>random</td>" in match and "<th>visits</th>" in analysis


def test_what_a_notebook_shows_is_text_and_keeps_secrets():
    marked = game(small_games.NIM.replace("ann", "<b>ann"))
    shown = marked.initial._repr_html_() + ggp.match("random", "random", game=marked, games=2)._repr_html_()
    assert "<b>" not in shown and shown.count("&lt;b&gt;ann") == 2
    shown = game(small_games.KUHN).view("first").after("noop", ["(card 2)"])._repr_html_()
    assert "sees (card 2)" in shown and "holds 2" in shown and shown.count("holds") == 1
