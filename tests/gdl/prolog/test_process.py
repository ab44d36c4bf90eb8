"""The child process that owns Prolog."""

import os
import select
import signal
import subprocess
import sys
import threading

import pytest

from gdl.loading import rules_from_text
from gdl.prolog import interpreter, process
from gdl.prolog.interpreter import Interpreter
from gdl.prolog.process import PrologError, PrologLimitError, PrologProcess, install_command

FOREVER = "repeat, fail"

# Proving that the game goes on takes 10^12 steps once the state is `hard`.
SLOW = f"""
(role solo) (init easy) (legal solo go) (next hard) (goal solo 100) {" ".join(f"(d {n})" for n in range(100))}
(<= terminal (true hard) (d ?a) (d ?b) (d ?c) (d ?d) (d ?e) (d ?f) (true (never ?a ?b ?c ?d ?e ?f)))
"""


def test_an_error_in_prolog_is_reported_and_ends_the_process():
    prolog = PrologProcess("interpreter")
    assert prolog.ask("write(hello)", 60) == "hello"
    with pytest.raises(PrologError, match="existence_error"):
        prolog.ask("no_such_predicate", 60)
    assert not prolog.alive


def test_memory_is_limited(monkeypatch):
    monkeypatch.setattr(process, "MEMORY_LIMIT", 700 << 20)
    with pytest.raises(PrologLimitError, match="memory"):
        PrologProcess("interpreter").ask("length(List, 35000000), write(List)", 60)


def test_time_is_limited_and_the_interpreter_carries_on(monkeypatch):
    rules = rules_from_text(SLOW)
    game = Interpreter(rules, with_score=False)
    start = game.initial()
    hard = game.successor(start, game.describe(start).legal[0])
    with monkeypatch.context() as patch:
        patch.setattr(interpreter, "QUERY_SECONDS", 0.2)
        with pytest.raises(PrologLimitError, match=f"^{rules.origin}: .* within 0.2 seconds"):
            game.describe(hard)
    assert game.initial() == start


def test_ctrl_c_interrupts_a_query():
    prolog = PrologProcess("interpreter")
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            threading.Timer(0.1, signal.pthread_kill, [threading.main_thread().ident, signal.SIGINT]).start()
            prolog.ask(FOREVER, 60)
    finally:
        signal.signal(signal.SIGINT, previous)
    assert prolog._child.poll() is not None


def test_a_busy_child_exits_when_its_parent_dies():
    # The child inherits the write end of a pipe, so the read end sees end of file once parent and child are gone.
    script = (
        "import os, subprocess, sys, functools; from gdl.prolog.process import PrologProcess;"
        "subprocess.Popen = functools.partial(subprocess.Popen, pass_fds=[int(sys.argv[1])]);"
        f"prolog = PrologProcess('interpreter'); prolog._send('{FOREVER}.\\n'); os._exit(0)"
    )
    reader, writer = os.pipe()
    subprocess.run([sys.executable, "-c", script, str(writer)], pass_fds=[writer], check=True)
    os.close(writer)
    assert select.select([reader], [], [], 60)[0]
    os.close(reader)


def test_the_users_init_file_is_not_loaded(tmp_path, monkeypatch):
    (tmp_path / "swi-prolog").mkdir()
    (tmp_path / "swi-prolog" / "init.pl").write_text("from_init_file.\n")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    question = "(current_predicate(from_init_file/0) -> write(loaded) ; write(clean))"
    assert PrologProcess("interpreter").ask(question, 60) == "clean"


def test_a_missing_prolog_gets_the_install_command(tmp_path, monkeypatch):
    monkeypatch.setenv("LIBSWIPL_PATH", str(tmp_path / "libswipl.so"))
    monkeypatch.setenv("SWI_HOME_DIR", str(tmp_path))
    with pytest.raises(PrologError, match="SWI-Prolog is missing or does not start") as error:
        PrologProcess("interpreter")
    assert install_command() in str(error.value)
