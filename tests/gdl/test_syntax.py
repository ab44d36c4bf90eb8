import pytest

from gdl.errors import GGPError
from gdl.syntax.parser import MAX_NESTING, parse_rules, parse_term
from gdl.syntax.terms import Position
from gdl.syntax.text import MAX_FILE_SIZE, read_text


def places(text):
    return [(problem.position.line, problem.position.column) for problem in parse_rules(text, "f").problems]


def test_rules_are_case_folded_and_keep_their_place_and_first_spelling():
    parsed = parse_rules("; WHITE (\n(Role White)\n  (<= (Terminal) (TRUE (won white ?X)))", "f")
    assert [(rule.head, rule.body, rule.position) for rule in parsed.rules] == [
        (("role", "white"), (), Position(2, 1)),
        ("terminal", (("true", ("won", "white", "?x")),), Position(3, 3)),
    ]
    assert parsed.spelling["white"] == "White"


def test_odd_symbols_are_kept_as_written():
    assert parse_term("(Say o'neil 007 halt Ünïcode 6.5 a,b)") == (
        "say",
        "o'neil",
        "007",
        "halt",
        "ünïcode",
        "6.5",
        "a,b",
    )


@pytest.mark.parametrize("text", ["", "(", ")", "()", "(a b", "a b", "(a) (b)", "((a) b)", "(?x a)", "(a " * 500])
def test_a_bad_term_is_refused(text):
    with pytest.raises(GGPError, match="Cannot read"):
        parse_term(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(a 1)\n(<= (p ?x)\n  (a ?x)\n(b 2)\n(<= q (b 2))", [(2, 1)]),
        ("(a 1)\n(<= (p ?x))\n  (a ?x)\n  (b ?x))\n(b 2)", [(2, 1)]),
        ("(<= p)\nq\nr)\n(b 2)", [(3, 2)]),
        ("(a 1)\n(b 2))\n(c 3)", [(2, 6)]),
        ("(a 1\n(b 2)\n(c 3\n(d 4)", [(1, 1), (3, 1)]),
        ("(<= p (a 1)\n(<= q (a 1))\n(<= r (a 1)))", [(1, 1), (3, 13)]),
        ("(init (a 1)\n(init (a 2))\n(init (a 3)))", [(1, 1), (3, 13)]),
        ("(<= p (a 1)) (<= q (a 1) (<= r (a 1))", [(1, 14)]),
        (")", [(1, 1)]),
        ("(<= (p ?x\n(a ?x)\n(true b)\n(c 1))\n(d 1)", [(1, 1)]),
        ("(<= (p ?x\n(a ?x)\n(c 1))\n(d 1)\n(e 1", [(1, 1), (5, 1)]),
    ],
)
def test_unbalanced_parentheses_are_found_at_their_rule(text, expected):
    assert places(text) == expected


def test_balanced_rules_may_have_any_layout():
    assert places("(<=\n(init (a ?x))\n(b ?x)\n)\n      (b 1) (b\n2)") == []


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("(role white)\nterminal :- true(done)", "infix"),
        ("(cell 1, 2)", "Commas"),
        ("// (a note\n(a 1)", "Comments start with ';'"),
        ("(a ? x)", "variable needs a name"),
        ("(a\u200bb 1)", "U+200B"),
        ("(<=)", "empty"),
        ("(a " * (MAX_NESTING + 1) + ")" * (MAX_NESTING + 1), "nest deeper"),
        ("(a " * 50_000 + ")" * 50_000, "limit"),
    ],
    ids=lambda value: value[:20],
)
def test_foreign_syntax_is_named(text, complaint):
    [problem] = parse_rules(text, "f").problems
    assert complaint in problem.message


def test_a_problem_shows_its_line_with_a_caret():
    [problem] = parse_rules("(a 1)\n\t(b ())", "my.gdl").problems
    heading, line, caret = str(problem).splitlines()
    assert heading.startswith("my.gdl:2:5: error: ")
    assert line[caret.index("^") :] == "())"


def test_a_long_line_is_shown_around_the_problem():
    [problem] = parse_rules("(a 1) " * 1000 + "(b ())", "f").problems
    _, line, caret = str(problem).splitlines()
    assert len(line) < 200
    assert line[caret.index("^") :] == "())"


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_is_the_same_however_it_was_saved(tmp_path, encoding, newline):
    file = tmp_path / "game"
    file.write_bytes(f"; café{newline}(role\xa0a){newline}".encode(encoding))
    assert read_text(file) == "; café\n(role a)\n"


@pytest.mark.parametrize(
    ("data", "complaint"), [(b"PK\0\3", "not a text"), (b" " * (MAX_FILE_SIZE + 1), "larger")], ids=["binary", "huge"]
)
def test_other_files_are_refused(tmp_path, data, complaint):
    (tmp_path / "game").write_bytes(data)
    with pytest.raises(GGPError, match=complaint):
        read_text(tmp_path / "game")
