"""ggp away from its checkout, and among a user's own files."""

import json
import os
import runpy
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from gdl.prolog.process import install_command
from ggp import shadowing

ROOT = Path(__file__).parents[1]
PACKAGES = ("gdl", "engines", "nets", "selfplay", "ggp")
PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check", "--no-cache-dir"]
GIT = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
TRAINING = {"q_learning.games": 20, "evaluation.games": 2, "evaluation.opponent": "random", "evaluation.final_games": 0}


def run(*command, cwd=None, **variables):
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    result = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


def files_under(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def clutter(folder):
    """Gives the folder its own modules with the names of ours."""
    (folder / "nets").mkdir()
    for name in ("nets/__init__.py", "engines.py", "gdl.py", "selfplay.py"):
        (folder / name).write_text(f"raise SystemExit('the wrong {name}')")


def git_files(*arguments):
    return [name for name in run("git", "ls-files", *arguments, cwd=ROOT).splitlines() if (ROOT / name).exists()]


def install_from_git(folder):
    """By way of a wheel, from a repository that holds the working tree."""
    source, wanted = folder / "source", [*PACKAGES, "configs", "pyproject.toml", "README.md", "LICENSE"]
    for name in git_files("--cached", "--others", "--exclude-standard", *wanted):
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, source / name, follow_symlinks=False)
    for step in (["init"], ["add", "."], ["commit", "--message=All"]):
        run(*GIT, *step, cwd=source)
    run(*PIP, "wheel", "--no-deps", "--no-build-isolation", "--no-index", f"git+{source.as_uri()}", cwd=folder)
    run(*PIP, "install", "--no-deps", "--no-index", "--no-compile", "--target", folder / "site", *folder.glob("*.whl"))
    shutil.rmtree(source)
    return folder / "site"


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="needs a git checkout")
def test_an_installed_wheel_is_whole_and_never_written_to(tmp_path, monkeypatch):
    site, home = install_from_git(tmp_path), tmp_path / "home"
    tracked = {*git_files(*PACKAGES), *(f"ggp/{name}" for name in git_files("configs"))} - {"ggp/configs"}
    assert {"ggp/py.typed", "ggp/configs/breakthrough.yaml", "gdl/prolog/serve.pl"} <= tracked
    assert tracked - (installed := files_under(site)) == set()
    assert list(site.glob("ggp-*.dist-info/licenses/LICENSE"))

    home.mkdir()
    clutter(home)
    monkeypatch.chdir(home)
    monkeypatch.setenv("PYTHONPATH", str(site))
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")  # Python does without, where it cannot write
    assert run(sys.executable, "-c", "import ggp; print(ggp.__file__)").startswith(str(site))
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert run(site / "bin/ggp", "--version").split()[-1] == version
    # On Prolog, as kernels would be compiled anew for this path.
    counts = run(site / "bin/ggp", "perft", "breakthrough", "1", "--engine=prolog", "--json")
    assert json.loads(counts)["perft"] == [22]
    assert files_under(site) == installed


def test_a_script_with_no_main_guard_trains_with_workers_among_modules_named_like_ours(workspace):
    call = f"ggp.train('q_learning', workers=2, generations=1, settings={TRAINING})"
    (script := workspace / "script.py").write_text(f"import ggp\nprint('begun')\nprint({call}.generation)")
    (home := workspace / "home").mkdir()
    clutter(home)
    assert run(sys.executable, script, cwd=home).split() == ["begun", "1"]


def test_a_module_that_hides_ours_is_named_even_inside_the_checkout(tmp_path, monkeypatch):
    (tmp_path / "examples").mkdir()
    (tmp_path / "examples/engines.py").touch()
    monkeypatch.setattr(shadowing, "__file__", str(tmp_path / "ggp/shadowing.py"))
    monkeypatch.setattr(shadowing, "PACKAGES", ["engines"])
    monkeypatch.delitem(sys.modules, "engines", raising=False)
    monkeypatch.syspath_prepend(tmp_path / "examples")
    with pytest.raises(ImportError, match=r"examples/engines\.py hides ggp's own package 'engines'"):
        shadowing.refuse_shadowed_packages()


@pytest.mark.parametrize(
    ("manager", "command"),
    [
        ("apt-get", "sudo apt-get install swi-prolog-nox"),
        ("pacman", "sudo pacman -S swi-prolog"),
        ("brew", "brew install swi-prolog"),
        ("unknown", "conda install -c conda-forge swi-prolog"),
    ],
)
def test_the_install_command_for_prolog_fits_the_system(manager, command, tmp_path, monkeypatch):
    (tmp_path / manager).touch(mode=0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert install_command() == command
    assert command in (ROOT / "docs/install.md").read_text()


def test_a_broken_prolog_gets_one_message(cli, workspace, monkeypatch):
    (workspace / "libswipl.so").write_text("not a library")
    monkeypatch.setenv("LIBSWIPL_PATH", str(workspace / "libswipl.so"))
    monkeypatch.setenv("SWI_HOME_DIR", str(workspace))
    status, _, errors = cli("perft", "chopsticks", 1, "--engine=prolog")
    assert status == 1 and install_command() in errors and errors.count("\n") == 1


def test_the_example_algorithm_beats_random_play(capsys, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["own_algorithm.py", "breakthrough:size=5"])
    runpy.run_path(str(ROOT / "examples/own_algorithm.py"), run_name="__main__")
    at_random, searching = (int(line.split()[-1]) for line in capsys.readouterr().out.splitlines())
    assert at_random < 65 and searching > 90


def test_the_example_player_runs_as_a_program(capsys):
    runpy.run_path(str(ROOT / "examples/own_player.py"), run_name="__main__")
    assert capsys.readouterr().out.startswith("Greedy scores ")
