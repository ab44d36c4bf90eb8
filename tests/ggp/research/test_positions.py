import io
import json
import random
from pathlib import Path

import pytest

import ggp
from tests import small_games
from tests.small_games import game

ENGINES = pytest.mark.parametrize("engine", ["compiled", "prolog"])
# From 10, Ann wins by leaving 8 and then 4. She leaves 5, Bob leaves 3 and not 4, and she wins after all.
TWO_MISTAKES = (
    "; ggp record, version 1\n; game: nim\n\n; ann: human\n(take 2)\n(take 1)\n(take 2)\n(take 2)\n(take 3)\n"
)


@pytest.fixture
def record(workspace):
    Path("nim.gdl").write_text(small_games.NIM)
    Path("my.record").write_text(TWO_MISTAKES)
    return "my.record"


@ENGINES
def test_a_state_from_facts(engine):
    nim = ggp.parse(small_games.NIM, "nim", engine)
    state = nim.state(["(PILE  7)", "(control bob)", "(pile 7)"])
    assert (nim.name, nim.engine, state) == ("nim", engine, nim.initial.play("(take 3)"))
    assert state.play("(take 3)").facts == {"(pile 4)", "(control ann)"}
    for facts, message in [("(pile 7)", "a list of facts"), (["(pile ?n)"], "no variables"), ([7], "KIF text")]:
        with pytest.raises(ggp.GGPError, match=message):
            nim.state(facts)


def test_the_engines_agree_on_states_that_play_never_reaches():
    compiled, prolog = (game(small_games.TIC_TAC_TOE, engine) for engine in ("compiled", "prolog"))
    rng, facts = random.Random(0), compiled.batched.vocabulary.facts
    for _ in range(30):
        chosen = rng.sample(facts, rng.randrange(8))
        ours, theirs = compiled.state(chosen), prolog.state(chosen)
        assert (ours.facts, ours.terminal, ours.legal("cross")) == ({*chosen}, theirs.terminal, theirs.legal("cross"))
    with pytest.raises(ggp.GGPError, match=r"\(control cros\) can never be true.* Did you mean '\(control cross\)'"):
        compiled.state(["(control cros)"])


def test_a_state_from_facts_has_no_past():
    go = ggp.load("go3d:size=2")
    assert go.state(go.initial.facts) == go.initial
    assert go.state((later := go.initial.play("(place 1 1 1)")).facts) != later


def test_text_is_read_as_a_file_is():
    assert ggp.parse("\ufeff" + small_games.NIM.replace("\n", "\r\n")).initial == game(small_games.NIM).initial
    assert ggp.parse(small_games.TIC_TAC_TOE, "mine:size=4").perft(1) == 16
    with pytest.raises(ggp.GGPError, match=r"mine:1:\d+: error"):
        ggp.parse("(role ann", "mine")


def test_a_match_is_read_back(workspace):
    report = ggp.match("random", "level1", game="reversi:size=4", games=2, seed=0, record="games.record")
    first, second = ggp.read_record("games.record")
    assert (first[0].game.name, {*first.players}) == ("reversi:size=4", {"random", "level1"})
    assert [state.play(moves) for state, moves in zip(first, first.moves, strict=False)] == first[1:]
    assert sum(one[-1].goals[one.players.index("random")] for one in (first, second)) == 2 * report.goals[0]


def test_finding_a_records_rules(record):
    Path(record).write_bytes(TWO_MISTAKES.replace("\n", "\r\n").encode("utf-16"))
    (recorded,) = ggp.read_record(record)
    assert (recorded[-1].goals, recorded.players, recorded.moves[0]) == (
        (100, 0),
        ["human", None],
        ("(take 2)", "noop"),
    )
    Path("nim.gdl").write_text(small_games.HANDS)
    with pytest.raises(ggp.GGPError, match=r"my.record:5:1: .* taken to be those of nim"):
        ggp.read_record(record)
    Path("nim.gdl").unlink()
    with pytest.raises(ggp.GGPError, match="is of nim, whose rules are not beside it"):
        ggp.read_record(record)
    assert ggp.read_record(record, game(small_games.NIM)) == [recorded]
    Path(record).write_text("(take 1)")
    with pytest.raises(ggp.GGPError, match="does not say which game"):
        ggp.read_record(record)


def test_an_analysis_has_values_a_variation_and_proofs():
    nim = game(small_games.NIM)
    state = nim.state(["(pile 6)", "(control ann)"])
    found = ggp.player("uct:playouts=3000", nim, seed=0).analyse(state)
    assert found.solved and found.proven["ann"]["(take 2)"] == found.move_values["ann"]["(take 2)"] == 1
    for move, value in found.proven["ann"].items():
        assert 100 * value == small_games.best_goals(state.play(move))[0]
    for joint in found.variation:
        state = state.play(joint)
    assert (found.variation[0], state.goals) == (("(take 2)", "noop"), (100, 0))
    assert found.table()[0].items() >= {"role": "ann", "move": "(take 2)", "value": 1, "proven": True}.items()


@pytest.mark.parametrize("name", ["reversi:size=6", "go3d:size=2", "pig"])
def test_the_variation_of_an_open_position_can_be_played(name):
    loaded = ggp.load(name)
    state, role, found = loaded.initial, loaded.players[0], ggp.player("uct", loaded, seed=0).analyse(loaded.initial)
    assert len(found.variation) > 1 and not found.solved and not found.proven[role]
    assert all((value is None) == (not found.visits[role][move]) for move, value in found.move_values[role].items())
    for joint in found.variation:
        state = state.play(joint)


def test_move_values_in_a_hidden_game():
    kuhn = game(small_games.KUHN)
    view = kuhn.view("second").after("noop", ["(card 3)"]).after("noop", ["(did bet)"])
    assert ggp.player("uct", kuhn, seed=0).analyse(view).move_values == {"second": {"call": 1, "fold": 0.25}}


def test_analyse_marks_the_moves_that_lost_most(record, cli):
    review = json.loads(cli("analyse", record, "--player=uct:playouts=5000", "--seed=0", "--json")[1])
    assert [values[0] for values in review["values"]] == [1, 1, 1, 0, 1, 1]
    assert review["mistakes"] == [
        {"ply": 3, "role": "ann", "move": "(take 2)", "best": "(take 3)", "loss": 1},
        {"ply": 4, "role": "bob", "move": "(take 2)", "best": "(take 1)", "loss": 1},
    ]
    status, printed, _ = cli("analyse", record, "--seed=0")
    assert (status, printed.count("(take 2) ??")) == (0, 2) and "ply 3: ann lost 100 with (take 2)" in printed
    assert "it has 1" in cli("analyse", record, "--record-game=2")[2]
    assert "does not search" in cli("analyse", record, "--player=random")[2]


@pytest.mark.parametrize(
    ("rules", "moves", "losses"),
    [
        (small_games.GAMBLE, "gamble\n(roll 1)", []),  # bad luck is no mistake
        (small_games.GAMBLE, "keep", [0.27]),
        (small_games.KUHN, "(deal 3 1)\nbet\ncall", [0.25]),
    ],
    ids=["unlucky", "timid", "hopeless call"],
)
def test_analyse_judges_without_hindsight(rules, moves, losses, cli):
    Path("rules.gdl").write_text(rules)
    Path("my.record").write_text(moves)
    review = json.loads(cli("analyse", "my.record", "--game=rules.gdl", "--seed=0", "--json")[1])
    assert [mistake["loss"] for mistake in review["mistakes"]] == pytest.approx(losses, abs=0.03)


def test_play_saves_its_game(record, cli, monkeypatch):
    def play(typed, *flags):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        return cli("play", "nim.gdl", "--against=human", *flags)

    printed = play("save\nsave nim.gdl\n3\nsave My Game.record\n3\n1\nundo\nquit\n")[1]
    assert "Name the file" in printed and "is not a record" in printed and "ggp analyse 'My Game.record'" in printed
    assert ggp.read_record("My Game.record")[0].moves == [("(take 3)", "noop"), ("noop", "(take 3)")]
    assert play("3\n3\n1\n3\n", "--record", record)[0] == 0
    assert "; bob: human, goal 100" in Path(record).read_text() and ggp.read_record(record)[0][-1].terminal
    assert play("", "--record=nim.gdl")[0] == 1 and Path("nim.gdl").read_text() == small_games.NIM


def test_a_hidden_game_is_saved_only_once_it_is_left(cli, monkeypatch):
    class Keyboard(io.StringIO):
        def readline(self):
            assert not Path("secret.record").exists()
            return super().readline()

    Path("kuhn.gdl").write_text(small_games.KUHN)
    monkeypatch.setattr("sys.stdin", Keyboard("save secret.record\nbet\n"))
    assert cli("play", "kuhn.gdl", "--against=random")[0] == 0
    assert ggp.read_record("secret.record")[0][-1].terminal


def test_check_and_balance_take_a_game():
    faulty = ggp.check(ggp.parse(small_games.HANDS + "(goal ann 7)", "hands"))
    assert not faulty.ok and faulty.table()[0]["file"] == "hands"
    fairness = ggp.balance(game(small_games.NIM), games=10, playouts=10, seed=0)
    assert [row["player"] for row in fairness.table()] == ["random", "uct:playouts=10"]
    assert fairness.exact.goals == [100, 0] and 0 < fairness.table()[0]["wins.ann.mean"] < 1
