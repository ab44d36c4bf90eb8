import csv

import pytest

from gdl.checks import RulesError, find_warnings
from gdl.errors import GGPError
from gdl.loading import bundled_games, load_rules, rules_from_text, split_spec
from gdl.syntax.parser import parse_term

PLAIN = """;;;;;;
; A tiny game.
(role Solo) (init (Cell 1)) (legal solo (Mark A1)) (goal solo 100) terminal
"""
GAME = (
    PLAIN
    + """
(option size 5) (option_value size 5) (option_value size 6) (option_value size 6.5)
(option wrap off) (option_value wrap on) (option_value wrap off)
"""
)


def test_a_rulesheet_describes_its_game():
    rules = rules_from_text(GAME + "(no_repeat CELL) (no_repeat other)", "tiny", {"Size": 6})
    assert (rules.roles, rules.no_repeat, rules.description) == (("Solo",), ("cell",), "A tiny game.")
    assert (rules.label, rules.options) == ("tiny:size=6", {"size": "6", "wrap": "off"})
    assert rules.option_values == {"size": ("5", "6", "6.5"), "wrap": ("off", "on")}
    assert [rule.head for rule in rules.rules if rule.head[:2] == ("option", "size")] == [("option", "size", "6")]
    assert rules.spell(parse_term("(MARK a1)")) == "(Mark A1)"


def test_identity_follows_rules_and_options_only():
    identity = rules_from_text(GAME).identity
    assert rules_from_text("; note\n" + GAME.upper().replace(" ", "  "), "other", {"size": 5}).identity == identity
    assert rules_from_text(GAME, options={"size": 6}).identity != identity
    assert rules_from_text(GAME.replace("100", "99")).identity != identity


@pytest.mark.parametrize(
    ("name", "given", "meant"),
    [("size", "06", "6"), ("size", 6.0, "6"), ("size", "6.50", "6.5"), ("size", 6.5, "6.5"), ("wrap", True, "on")],
)
def test_option_values_may_be_spelled_otherwise(name, given, meant):
    assert rules_from_text(GAME, options={name: given}).options[name] == meant


@pytest.mark.parametrize(
    ("options", "complaint"),
    [({"size": 9}, "5, 6, 06, 6.5"), ({"size": "6.0"}, "allowed"), ({"sise": 5}, "Did you mean 'size'.*size, wrap")],
)
def test_unknown_or_ambiguous_options_are_refused(options, complaint):
    with pytest.raises(GGPError, match=complaint):
        rules_from_text(GAME + "(option_value size 06)", options=options)


def test_option_values_may_come_from_rules():
    text = """(option n 2) (succ 1 2) (succ 2 3) (succ 3 4) (succ 4 5) (banned 3)
        (<= (less ?x ?y) (succ ?x ?y)) (<= (less ?x ?z) (less ?x ?y) (less ?y ?z))
        (<= (option_value n ?x) (not (banned ?x)) (distinct ?x 4) (less 1 ?x))"""
    assert rules_from_text(PLAIN + text).option_values == {"n": ("2", "5")}


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("(option n 1) (option_value n 2)", "not an 'option_value'"),
        ("(option n 1) (option n 2) (option_value n 1) (option_value n 2)", "already has a default"),
        ("(option n 1) (<= (option_value n ?x) (true (cell ?x)))", "may not depend on 'true'"),
    ],
)
def test_badly_declared_options_are_errors(text, complaint):
    with pytest.raises(RulesError, match=complaint):
        rules_from_text(PLAIN + text)


def test_option_alone_is_an_ordinary_relation():
    assert rules_from_text(PLAIN + "(option a 1) (option a 2)").options == {}


def test_paths_may_hold_spaces_and_colons(tmp_path):
    file = tmp_path / "my: games" / "a:b=c.txt"
    file.parent.mkdir()
    file.write_text(GAME)
    assert load_rules(file).options["size"] == "5"
    assert load_rules(f"{file}:size=6, wrap=on", {"size": 6.5}).options == {"size": "6.5", "wrap": "on"}
    assert split_spec(r"C:\games\x.gdl") == (r"C:\games\x.gdl", {})


@pytest.mark.parametrize(
    ("spec", "complaint"),
    [
        ("tiny.gld", "Did you mean 'tiny.gdl'"),
        ("breakthrogh", "Did you mean 'breakthrough'"),
        ("x" * 5000, "no game or file"),
        (".", "folder"),
        ("tiny.gdl:size", "name=value"),
        ("tiny.gdl:size=5,size=6", "twice"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_spec_is_explained(tmp_path, monkeypatch, spec, complaint):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tiny.gdl").write_text(GAME)
    with pytest.raises(GGPError, match=complaint):
        load_rules(spec)


@pytest.mark.parametrize("name", bundled_games())
def test_bundled_games_have_no_warnings(name):
    assert find_warnings(load_rules(name)) == []


def test_public_games_load_unless_they_are_unsafe(corpus):
    with (corpus / "index.tsv").open() as index:
        games = list(csv.DictReader(index, delimiter="\t"))
    for game in games:
        file = corpus / f"{game['name']}.kif"
        if game["expect"] == "refuse":
            with pytest.raises(RulesError, match="Unsafe variable"):
                load_rules(file)
        else:
            assert len(load_rules(file).roles) == int(game["roles"])
