"""`ggp query` and `ggp why`, in the API, on the command line and in the terminal."""

import io
import json
import random
from pathlib import Path

import pytest

import ggp
from gdl.syntax.terms import to_kif
from tests import small_games
from tests.small_games import TIC_TAC_TOE

KUHN = Path(__file__).parents[1] / "rules" / "kuhn_poker.gdl"


def line_of(text, rules=TIC_TAC_TOE):
    return rules[: rules.index(text)].count("\n") + 1


def after(*moves, rules=TIC_TAC_TOE):
    state = small_games.game(rules).initial
    for move in moves:
        state = state.play(move)
    return state


@pytest.fixture
def ask(cli):
    Path("game.gdl").write_text(TIC_TAC_TOE)
    return lambda command, *arguments: cli(command, "game.gdl", *arguments)


@pytest.mark.parametrize("name", ["reversi:size=4", "chopsticks", "go3d:size=2"])
def test_answers_and_verdicts_agree_with_the_compiled_engine(name):
    game, rng = ggp.load(name), random.Random(0)
    state = game.initial
    for _ in range(12):
        for role in game.roles:
            assert state.query(f"(legal {role} ?m)") == tuple(f"(legal {role} {move})" for move in state.legal(role))
        joint = [rng.choice(state.legal(role)) for role in game.roles]
        for move in rng.sample(game.batched.vocabulary.moves, 3):
            found = state.why(f"(legal {game.roles[0]} {move})")
            assert found.holds == (move in state.legal(game.roles[0])) and found.lines
            verdicts = {row.kind for row in found.rows if row.depth == 0}
            assert ("fails" in verdicts) != found.holds or "earlier position" in found.verdict
        assert state.query("(next ?f)", joint) == tuple(sorted(f"(next {fact})" for fact in state.play(joint).facts))
        state = state.play(joint)
        assert state.why("terminal").holds == state.terminal
        if state.terminal:
            break


def test_an_illegal_move_is_traced_to_the_fact_that_forbids_it():
    found = after("(mark 1 1)").why("(LEGAL nought (mark 1 1))")
    assert not found.holds
    assert found.lines == tuple(map(line_of, ["(<= (legal ?role (mark", "(<= (empty", "(<= (marked"]))
    assert "with ?role = nought, ?x = 1, ?y = 1" in str(found)
    failing = [row.text for row in found.rows if row.kind == "fails"]
    assert (failing, found.rows[-1].text) == (["(empty 1 1)", "(not (marked 1 1))"], "(true (cell 1 1 cross))")


def test_a_win_is_traced_to_its_marks_and_a_near_win_to_the_missing_one():
    state = after("(mark 1 1)", "(mark 2 1)", "(mark 1 3)", "(mark 2 2)")
    assert "no  (true (cell 1 2 cross))" in str(state.why("(line cross)"))
    found = state.play("(mark 1 2)").why("terminal")
    assert found.holds and found.lines[:3] == tuple(map(line_of, ["(<= terminal won", "(<= won", "(<= (line"]))
    assert line_of("(<= terminal (not open") not in found.lines
    assert [row.text for row in found.rows[-3:]] == [f"(true (cell 1 {y} cross))" for y in "123"]


def test_a_wide_or_is_shown_as_written():
    wide = " ".join(f"(or (true (cell 1 {y} cross)) (index 7) (index 8))" for y in "123")
    state = after("(mark 1 1)", rules=f"{TIC_TAC_TOE}(<= wide {wide})")
    rows = state.why("wide").rows
    assert [row.kind for row in rows if row.depth == 0] == ["rule", "holds", "fails", "fails"]
    assert [row.text for row in rows if row.depth == 1][:2] == ["(true (cell 1 2 cross))", "(index 7)"]


def test_arithmetic_and_counts_are_explained_as_written():
    counting = """(use arithmetic)
    (<= (marks ?r ?n) (role ?r) (count ?n (true (cell ?x ?y ?r)) (leq ?x 2)))
    (<= (ahead ?r) (less ?more ?n) (plus ?m 1 ?more) (marks ?r ?n) (marks ?other ?m) (distinct ?r ?other))"""
    state = after("(mark 1 1)", "(mark 3 3)", "(mark 2 1)", rules=TIC_TAC_TOE + counting)
    found = state.why("(ahead cross)")
    assert found.holds and set(found.lines) == {TIC_TAC_TOE.count("\n") + n for n in (2, 3)} | {6, 7}
    assert "yes (less 1 2)" in str(found) and "the count is 2, for (true (cell 1 1 cross)) (leq 1 2), " in str(found)
    assert "no  (count 1 (true (cell ?x ?y nought)) (leq ?x 2))  ; the count is 0" in str(state.why("(marks nought 1)"))
    assert "no  (less " in str(state.why("(ahead nought)"))
    assert state.query("(minus ?a 900 -1)") == ("(minus 899 900 -1)",)
    assert state.query("(count ?n (empty ?x ?y))") == ("(count 6 (empty ?x ?y))",)
    assert str(state.why("(times 6 7 40)")).endswith("the result is 42.")
    for goal in "(plus ?a ?b 3)", "(times 999999999 999999999 ?c)", "(between 1 999999999 ?x)", "(less 1)":
        with pytest.raises(ggp.GGPError):
            state.query(goal)


OPERATIONS = """role(x) role(o) next(1,2) next(2,3)
init(cell(1,b)) init(cell(2,b)) init(cell(3,b)) init(control(x))
legal(mark(M)) :- cell(M,b) & differ(M,2)
mark(M) :: control(R) ==> cell(M,R) & ~cell(M,b) & pass
pass :: control(R) & role(S) & differ(R,S) ==> ~control(R) & control(S)
differ(A,B) :- ~same(A,B)
marks(Z,K) :- countofall(M,cell(M,Z) & next(M,N),K)
terminal :- ~cell(M,b) | marks(x,1)
goal(x,100) :- marks(x,1)
goal(x,50) :- cell(3,x)
"""


@pytest.fixture(scope="module")
def operations():
    return small_games.game(OPERATIONS, "prolog")


@pytest.mark.parametrize(
    ("goal", "holds", "shown"),
    [
        ("(legal o (mark 2))", False, "no  (differ 2 2)"),
        ("(legal x noop)", True, "A role that is not in control plays noop."),
        ("(differ 7 8)", True, "line 6: differ(A,B) :- ~same(A,B)"),
        ("(marks o 0)", True, "(count 0 (and (cell ?M o) (next ?M ?N)))"),
        ("(next 1 2)", True, "line 1: next(1,2)"),
        ("terminal", False, "no  (not (cell ?M b))"),
        ("(goal x 0)", False, "line 10: goal(x,50) :- cell(3,x)"),
        ("(next (control x))", True, "yes pass"),
        ("(next (cell 1 b))", False, "A fact stays unless it is deleted."),
    ],
)
def test_operations_are_explained_without_what_their_translation_adds(operations, goal, holds, shown):
    state = operations.initial.play("(mark 3)")
    found = state.why(goal, "(mark 1)")
    assert (found.holds, state.query(goal, "(mark 1)")) == (holds, (goal,) * holds)
    assert shown in str(found) and "_" not in str(found)


def test_a_long_recursion_is_cut_short():
    chain = "(<= (far 0) (true (pile 10))) (<= (far ?b) (far ?a) (succ ?a ?b))"
    found = after(rules=small_games.NIM + chain).why("(far 30)")
    assert found.holds and "(far 26)  ; ask about this to go on" in str(found)


def test_a_move_that_repeats_a_position_is_not_legal():
    rules = """(role ann) (init (at 1)) (link 1 2) (link 2 1) (link 2 3) (goal ann 100)
    (<= (legal ann (go ?y)) (true (at ?x)) (link ?x ?y)) (<= (next (at ?y)) (does ann (go ?y)))
    (<= terminal (true (at 3)))
    (no_repeat at)"""
    state = after("(go 2)", rules=rules)
    found = state.why("(legal ann (go 1))")
    assert (found.holds, found.lines, state.query("(legal ann ?m)")) == (False, (4,), ("(legal ann (go 3))",))


@pytest.mark.parametrize(
    ("goal", "answers"),
    [
        ("(cell ?x ?y ?who)", ("(cell 1 2 cross)",)),
        ("(true (control ?r))", ("(true (control nought))",)),
        ("(not (line ?r))", ("(not (line ?r))",)),
        ("(empty ?x ?x)", ("(empty 1 1)", "(empty 2 2)", "(empty 3 3)")),
        ("(or (marked ?x 1) (marked ?x 2))", ("(or (marked 1 1) (marked 1 2))",)),
        ("terminal", ()),
        ("(index halt'.halt.%)", ()),
    ],
)
def test_goals(goal, answers):
    assert after("(mark 1 2)").query(goal) == answers


@pytest.mark.parametrize(
    ("goal", "words"),
    [
        ("(lines cross)", "Did you mean 'line'?"),
        ("(line)", "takes 1 argument"),
        ("(mark 1 1)", "(legal ?role (mark 1 1))"),
        ("?x", "only a variable"),
        ("(distinct ?x 1)", "Put a value"),
        ("(line cross", "')' is missing"),
        ("(not " * 200, "limit of 100"),
        (None, "KIF text"),
    ],
)
def test_bad_goals(goal, words):
    with pytest.raises(ggp.GGPError) as refusal:
        after().why(goal)
    assert words in str(refusal.value)


def test_any_goal_gets_an_answer_or_a_message():
    rng, state = random.Random(0), after("(mark 1 2)", rules=f"{TIC_TAC_TOE} (use arithmetic)")
    names = [
        "plus",
        "less",
        "not",
        "or",
        "true",
        "does",
        "distinct",
        "legal",
        "cell",
        "empty",
        "line",
        "next",
        "mark",
        "count",
    ]

    def term(depth):
        if not depth or rng.random() < 0.3:
            return rng.choice(["?x", "?y", "1", "cross", "terminal", "or", "a'b", ":-", "X.", "$", "é"])
        return (rng.choice(names), *(term(depth - 1) for _ in range(rng.choice([1, 1, 2, 2, 3]))))

    answered = 0
    for goal in (to_kif(term(3)) for _ in range(400)):
        try:
            assert state.why(goal).holds == bool(state.query(goal))
            answered += 1
        except ggp.GGPError as error:
            assert "Prolog" not in str(error)
    assert answered > 50


def test_too_many_answers_are_refused(monkeypatch):
    monkeypatch.setattr("gdl.explaining.solver.MOST_ANSWERS", 8)
    with pytest.raises(ggp.GGPError, match="has over 8 answers"):
        after().query("(empty ?x ?y)")


def test_the_commands(ask):
    moves = ["--after", "(mark 1 1)", "--after", "noop (MARK 2 2)"]
    assert json.loads(ask("query", "(marked ?x ?y)", *moves, "--json")[1])["answers"] == [
        "(marked 1 1)",
        "(marked 2 2)",
    ]
    status, output, _ = ask("why", "(marked 2 2)", *moves, "--json")
    assert status == 0 and json.loads(output).items() >= {"holds": True, "lines": [line_of("(<= (marked")]}.items()
    assert ask("why", "(marked 2 2)", *moves)[1] == json.loads(output)["text"] + "\n"
    assert "none was given" in ask("query", "(next ?f)")[2]
    assert ask("query", "(next (cell ?x ?y ?r))", "--move", "(mark 3 1)")[1:] == ("(next (cell 3 1 cross))\n", "")
    status, _, errors = ask("why", "terminal", *moves, "--after", "(mark 2 2)")
    assert status == 1 and errors.startswith("Move 3 of --after: (mark 2 2) is not legal for cross")


def test_a_position_from_a_record(ask):
    Path("games.record").write_bytes(b"\xef\xbb\xbf(mark 1 1)\r\n\r\n(mark 2 2) noop\r\n(mark 3 3)\r\n(mark 3 3)\r\n")

    def marked(*flags):
        return ask("query", "(marked ?x ?y)", "--record=games.record", *flags)

    assert marked()[1] == "(marked 1 1)\n"
    assert marked("--record-game=2", "--ply=1", "--after=(mark 1 2)")[1] == "(marked 1 2)\n(marked 2 2)\n"
    assert marked("--record-game=2")[2].startswith("games.record:5:1: (mark 3 3) is not legal")
    assert "it has 2" in marked("--record-game=3")[2] and "it has 1" in marked("--ply=2")[2]
    assert ask("query", "open", "--ply=1")[0] == 2


@pytest.mark.parametrize(
    ("typed", "verdict"),
    [
        ("1 1\nwhy", "(legal nought (mark 1 1)) does not hold."),
        ("why 4,4", "(legal nought (mark 4 4)) does not hold."),
        ("Why (mark 2 2)", "(legal nought (mark 2 2)) holds."),
        ("why jump", "(legal nought jump) does not hold: no fact or rule gives it"),
        ("why marked 1 1", "(marked 1 1) holds."),
        ("why", "Type `why` after a move that is refused"),
        ("why (mark 1", "Cannot read '(mark 1'"),
    ],
)
def test_why_in_the_terminal(ask, monkeypatch, typed, verdict):
    monkeypatch.setattr("sys.stdin", io.StringIO(f"1 1\n{typed}\nquit\n"))
    assert verdict in ask("play", "--against=human")[1]


def test_the_terminal_explains_nothing_in_a_game_with_secrets(cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("why (true ?fact)\nquit\n"))
    output = cli("play", KUHN, "--against=random")[1]
    assert "could give a secret away" in output and "(true (" not in output
