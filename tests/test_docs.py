"""The manual, checked against the product."""

import re
import runpy
import shlex
from pathlib import Path

import pytest

import ggp
from ggp.cli.commands import ggp as commands

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
QUICK = ["--workers=1", "--set=alphazero.positions=400", "--set=evaluation.games=4"]


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL)


def test_the_tutorial(cli):
    files = iter(re.findall(r"Create a file named `(.*?)`", (ROOT / "docs/tutorial.md").read_text()))
    printed, failed = "", []
    for language, text in blocks("docs/tutorial.md"):
        if language == "lisp":
            if text.startswith(";"):
                path = Path(next(files))
            with path.open("a") as rules:
                rules.write(text)
        elif language == "sh":
            for _, *arguments in map(shlex.split, text.splitlines()):
                extra = {"train": QUICK, "match": ["--games=4"], "serve": ["--help"]}.get(arguments[0], [])
                status, *output = cli(*arguments, *extra)
                failed += [arguments[:2]] * status
                printed = "".join(output)
        else:
            assert [line for line in text.splitlines() if line not in printed] == []
    assert failed == [["check", "domineering.gdl"]] * 2


def test_the_authoring_page_shows_what_is_printed(cli):
    cli("new", "my_game")
    page = blocks("docs/authoring.md")
    shown = [(text, page[n + 1][1]) for n, (language, text) in enumerate(page) if language == "sh"]
    assert shown and [cli(*shlex.split(command)[1:])[1] for command, _ in shown] == [output for _, output in shown]
    with Path("my_game.gdl").open("a") as rules:
        rules.write(next(text for _, text in page if "(use tests)" in text))
    assert "1 of 1 pass" in cli("check", "my_game.gdl")[1]


def test_the_api_page_runs(workspace):
    ggp.train("reversi:size=6", generations=0)
    names = {}
    for language, text in blocks("docs/api.md"):
        if language == "python" and "ggp.train" not in text:
            exec(text, names)
    assert names["report"].games == 10
    assert [name for name in ggp.__all__ if name not in (ROOT / "docs/api.md").read_text()] == []


def test_the_research_page_runs(workspace, monkeypatch):
    small = {
        "alphazero.positions": 200,
        "alphazero.simulations": 2,
        "alphazero.parallel_games": 4,
        "evaluation.games": 0,
    }
    ggp.train("reversi:size=6", generations=1, workers=1, settings=small)
    *calls, own_parts = (text for language, text in blocks("docs/research.md") if language == "python")
    exec("".join(calls), names := {})
    assert names["loss"] > 0
    Path("mine.py").write_text(own_parts)
    Path("mine.yaml").write_text(next(text for language, text in blocks("docs/research.md") if language == "yaml"))
    monkeypatch.syspath_prepend(workspace)
    assert ggp.train("mine.yaml", generations=1, workers=1, settings=small).generations[0].losses["extra"] > 0


def test_the_config_page_is_up_to_date_and_every_key_has_a_sentence():
    page = (ROOT / "docs/config.md").read_text()
    assert runpy.run_path(str(ROOT / "scripts/config_docs.py"))["page"]() == page
    assert all(line.endswith(". |") for line in page.splitlines() if line.startswith("| `"))


@pytest.mark.parametrize("name", commands.commands)
def test_every_flag_is_on_the_commands_page(name):
    section = (ROOT / "docs/commands.md").read_text().split(f"## `ggp {name}")[1].split("\n## ")[0]
    flags = {max(parameter.opts, key=len) for parameter in commands.commands[name].params} - {"--debug"}
    assert {flag for flag in flags if flag.startswith("--") and flag not in section} == set()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\(([^):]+)\)", page.read_text()):
        name, _, anchor = target.partition("#")
        path = page.parent / name if name else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}, target
