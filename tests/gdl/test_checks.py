import random

import networkx
import pytest

from gdl.checks import RulesError, find_warnings
from gdl.graphs import components
from gdl.loading import rules_from_text
from gdl.syntax.matching import TermIndex, can_unify

GAME = """
(role solo)
(init (step 1))
(succ 1 2) (succ 2 3)
(legal solo go)
(<= (next (step ?y)) (true (step ?x)) (succ ?x ?y) (does solo go))
(<= terminal (true (step 3)))
(<= (goal solo 100) terminal)
"""


def errors(text):
    with pytest.raises(RulesError) as caught:
        rules_from_text(text)
    return [problem for problem in caught.value.problems if problem.severity == "error"]


def assert_single_problem(problems, marked, complaint):
    """The `@` in the first line of the text marks where the problem is."""
    [problem] = problems
    assert complaint in problem.message
    assert (problem.position.line, problem.position.column) == (1, marked.index("@") + 1)


@pytest.mark.parametrize(
    ("marked", "complaint"),
    [
        ("(p @?x)", "Unsafe variable '?x' in a fact"),
        ("(<= (p @?Cell) (succ ?cel 2))", "Did you mean '?cel'"),
        ("(<= p (not (succ @?x 2)))", "under 'not'"),
        ("(<= p (succ ?x 2) (or (succ 1 2) (distinct ?x @?y)))", "in 'distinct'"),
        ("(<= (p @?x) (or (succ ?x 2) (succ 1 2)))", "some branches"),
        ("(<= p (not @q)) (<= q p)", "Unstratified"),
        ("(<= (p 1) (succ ?x 2) (not @(p ?x)))", "Unstratified"),
        ("(n 0) (<= (n @(s ?x)) (n ?x))", "Unbounded"),
        ("(n 0) (<= (n ?x) (m ?x)) (<= (m @(s ?x)) (or (succ ?x 2) (n ?x)))", "Unbounded"),
        ("(n 0 1) (<= (n ?x @(s ?x)) (n ?x ?y) (succ ?y 2)) (<= (n ?y 1) (n ?x ?y))", "Unbounded"),
        ("(<= @(true p) terminal)", "cannot be a fact or the head"),
        ("@(does solo go)", "cannot be a fact or the head"),
        ("(<= @(role ?x) (succ ?x 2))", "List the roles as facts"),
        ("(<= p @(next (step 1)))", "cannot be in the body"),
        ("(<= p (not @(init (step 1))))", "cannot be in the body"),
        ("(<= p (succ ?x 2) @(<= ?x 3))", "compare numbers"),
        ("(<= @(next (true p)) terminal)", "cannot be inside"),
        ("@(legal go)", "takes 2 arguments, not 1"),
        ("(<= p @(true step 1))", "takes 1 argument, not 2"),
        ("(<= p @not)", "takes 1 argument, not 0"),
        ("(<= p @(or))", "needs conditions"),
        ("(<= p @?x)", "where a relation belongs"),
        ("(<= p @(and terminal terminal))", "no 'and'"),
        ("(<= p terminal @& terminal)", "infix"),
        ("@(p <= terminal)", "infix"),
        ("@(=> p terminal)", "starts with '<='"),
        ("(<= (legal solo stop) @moved) (<= moved (does solo go))", "'legal' may not depend on 'does'"),
        ("(<= terminal (not @(does solo go)))", "'terminal' may not depend on 'does'"),
        ("(<= (goal solo 0) @(does solo go))", "'goal' may not depend on 'does'"),
        ("(<= (init p) @(true (step 1)))", "'init' may not depend on 'true'"),
        ("(use tests) (<= (never p) terminal) (<= q @(never p))", "no part of the game"),
        ("(use tests) @(never (true (step 3)))", "Write an invariant as"),
        ("(use tests) (<= (never p) @(does solo go))", "'never' may not depend on 'does'"),
        ("(use tests) @(example (moves go) (expect terminal))", "Write an example as"),
        ("(use tests) @(example p (move go))", "Write an example as"),
        ("(use tests) (example p (options @size 3) (moves go))", "Write each option as"),
        ("(use tests) (example p (moves go) (expect (not (true (step @?n)))))", "Unsafe variable"),
        ("(role a) (role @A)", "already declared"),
        ("(role @(a b))", "one word"),
        ("(goal solo @101)", "from 0 to 100"),
        ("(goal solo @win)", "from 0 to 100"),
        ("(role random) (init (cell 1)) @(no_repeat cell)", "cannot be used with the role 'random'"),
        ("@(<= p" + " (or a b)" * 40 + ")", "limit of 10,000 alternatives"),
    ],
)
def test_errors_point_at_their_cause(marked, complaint):
    assert_single_problem(errors(marked.replace("@", "") + GAME), marked, complaint)


@pytest.mark.parametrize(
    "text",
    [
        "(<= (p ?x) (not (succ ?x 3)) (distinct ?x 2) (succ ?x ?y))",
        "(<= (p ?x) (or (succ ?x 2) (succ 2 ?x)))",
        "(<= (goal solo 0) (not (goal solo 100)))",
        "(p 1 2) (<= (p ?x ?x) (succ ?x 2) (not (p 1 2)))",
        "(r 1 1) (<= (r ?x ?z) (r ?x ?y) (r ?y ?z))",
        "(at (xy 1 1)) (<= (at (xy ?x ?z)) (at (xy ?x ?y)) (succ ?y ?z))",
        "(n 1) (<= (n (s ?x)) (n ?x) (succ ?x ?y))",
        "(n 1 1) (<= (n ?x (s ?x)) (n ?x ?y))",
        "(<= (next (count (s ?x))) (true (step ?x)))",
        "(<= (next moved) (legal solo ?m) (does solo ?m))",
        "(<= (base ?x) (init ?x))",
        "(<= (p ?x1 ?fromx ?row) (succ ?x1 ?x2) (succ ?fromx ?fromy) (succ ?row ?_rw))",
        "(deep " + "(f " * 99 + "x" + ")" * 100 + " (<= p (deep ?x) " + "(not " * 98 + "(deep ?x)" + ")" * 99,
    ],
    ids=lambda text: text[:40],
)
def test_sound_rules_pass_without_a_warning(text):
    assert find_warnings(rules_from_text(text + GAME)) == []


@pytest.mark.parametrize(
    ("marked", "complaint"),
    [
        ("(<= p @(suc 1 2)) (<= q p)", "never defined, so this rule can never fire. Did you mean 'succ'?"),
        ("(<= p @(step 1))", "write '(true (step 1))'"),
        ("(<= p @(> 2 1))", "no arithmetic"),
        ("(<= p @(plus 1 1 2))", "add the line (use arithmetic)"),
        ("(succ 4 5) @(succ 1 2 3)", "two arities"),
        ("(<= p @(true (stepp 1)))", "ever sets '(stepp 1)'. Did you mean 'step'?"),
        ("(<= p @(does solo goo))", "never legal for 'solo'. Did you mean 'go'?"),
        ("(<= p @(succ 3 ?x))", "no fact or rule gives"),
        ("(<= p terminal @(not terminal))", "both true and false"),
        ("(<= p @(distinct a a))", "never distinct"),
        ("(legal solo stop) (<= p (does solo go) @(does solo stop))", "only one move"),
        ("(<= (next flag) @(true flag))", "never fire either"),
        ("(legal @sollo stop)", "Did you mean 'solo'?"),
        ("(role @other) (goal other 0)", "No 'legal' rule"),
        ("(<= @(nxt p) terminal)", "Did you mean 'next'?"),
        ("@some loose words", "start it with ';'"),
        ("(<= (next @(not p)) terminal)", "only the name of a fact"),
        ("(no_repeat @stepp)", "Did you mean 'step'?"),
        ("(option @sise 1) (option_value size 1)", "Did you mean 'size'?"),
        ("(use tests) (example p (moves go) (expect @termnal))", "Did you mean 'terminal'?"),
        ("@(<= (never p) terminal)", "add the line (use tests)"),
        ("(<= (p ?player) (role ?player) (legal @?plyer go))", "Did you mean '?player'?"),
        ("(<= (p ?x) (succ ?x 2) (succ 1 @?xx))", "appears only once"),
        ("(<= (p ?row) (succ ?row 2) (succ 1 @?rwo))", "appears only once"),
        ("(legal @?who wait)", "stands for every role"),
        ("(<= (base (step @?n)) (succ ?a ?b))", "This rule is left out"),
        ("(<= (input solo ?m) (move ?m)) (<= (move go) @(true step 1))", "This rule is left out"),
        ("(use @test)", "Did you mean 'tests'?"),
        ("@(sees a b) (<= p (sees a b))", "ordinary relation"),
    ],
)
def test_warnings_point_at_their_cause(marked, complaint):
    assert_single_problem(find_warnings(rules_from_text(marked.replace("@", "") + GAME)), marked, complaint)


@pytest.mark.parametrize(
    ("unsafe", "repaired"),
    [
        ("(<= (goal ?r 0) (not terminal))", "(<= (goal ?r 0) (role ?r) (not terminal))"),
        ("(<= (p ?x) (not (true (step ?x))))", "(<= (p ?x) (number ?x) (not (true (step ?x))))"),
        ("(<= (p ?Cell) (succ ?cel 2))", "(<= (p ?cel) (succ ?cel 2))"),
        (
            "(<= (p ?x) (number ?x) (not (succ ?x ?y)))",
            "(<= (p ?x) (number ?x) (not (any_succ ?x))) (<= (any_succ ?x) (succ ?x ?y))",
        ),
        ("(<= (p ?x) terminal)", "(<= (p ?x) (x_value ?x) terminal)"),
        ("(<= (legal ?r ?m) (input ?r ?m)) (input ?r go)", "(<= (input ?r go) (role ?r))"),
    ],
)
def test_an_unsafe_rule_is_shown_repaired(unsafe, repaired):
    tables = "(colour red) (number 1) (number 2) (number 3)"
    [problem] = errors(unsafe + GAME + tables)
    assert f"Perhaps write {repaired}" in problem.message
    rules_from_text(repaired + GAME + tables)


def test_rules_that_were_mended_play_as_they_were_meant():
    mended = rules_from_text(GAME + "(<= (legal ?p wait) (not terminal)) (base ?anything)")
    assert mended.identity == rules_from_text(GAME + "(<= (legal ?p wait) (role ?p) (not terminal))").identity


def test_an_empty_file_lacks_everything():
    assert [problem.message.split("'")[1] for problem in errors("")] == ["role", "legal", "goal", "terminal"]


def test_every_error_is_reported_at_once_with_the_warnings():
    with pytest.raises(RulesError) as caught:
        rules_from_text("(<= w (suc 1 2))\n(<= p (succ 1 2)\n(q ?x)\n(<= r (not r))\n(true s)" + GAME)
    found = [(problem.severity, problem.position.line) for problem in caught.value.problems]
    assert found[:5] == [("error", 2), ("error", 3), ("error", 4), ("error", 5), ("warning", 1)]


def test_a_broken_rule_causes_no_other_complaint():
    for broken in ("(role solo", "(init (step 1)", "(legal solo go", "(<= terminal (true (step 3))"):
        with pytest.raises(RulesError) as caught:
            rules_from_text(GAME.replace(broken + ")", broken))
        assert len(caught.value.problems) == 1


def test_a_long_chain_of_rules_does_not_exhaust_the_stack():
    chain = "".join(f"(<= p{number} p{number + 1})\n" for number in range(3000))
    [problem] = errors(GAME + chain + "(<= p3000 (not p0))")
    assert "Unstratified" in problem.message


def test_components_agree_with_networkx():
    for seed in range(30):
        graph = networkx.gnm_random_graph(20, 30, seed=seed, directed=True)
        numbers = components({vertex: list(graph[vertex]) for vertex in graph})
        groups = {frozenset(vertex for vertex in graph if numbers[vertex] == number) for number in numbers.values()}
        assert groups == set(map(frozenset, networkx.strongly_connected_components(graph)))
        assert all(numbers[source] >= numbers[target] for source, target in graph.edges)


def test_the_index_finds_exactly_the_terms_that_unify():
    rng = random.Random(0)

    def term(depth):
        if depth == 0 or rng.random() < 0.3:
            return rng.choice(["a", "b", "?x", "?y"])
        return (rng.choice("fg"), *(term(depth - 1) for _ in range(rng.randint(1, 2))))

    terms = [term(3) for _ in range(100)]
    index = TermIndex(terms)
    for pattern in terms:
        assert set(index.unifying(pattern)) == {other for other in terms if can_unify(pattern, other)}


def test_mutated_rules_load_or_get_located_errors():
    rng = random.Random(0)
    words = GAME.replace("(", " ( ").replace(")", " ) ").replace("\n", " \n ").split(" ")
    extras = ["not", "or", "distinct", "option", "option_value", "no_repeat", "?z", ":-", ";"]
    refused = 0
    for _ in range(500):
        mutated = list(words)
        for _ in range(rng.randint(1, 3)):
            mutated[rng.randrange(len(words))] = rng.choice(words + extras)
        text = " ".join(mutated)
        try:
            problems = find_warnings(rules_from_text(text))
        except RulesError as error:
            problems = error.problems
            refused += 1
        assert all(problem.source_line == text.split("\n")[problem.position.line - 1] for problem in problems)
    assert 0 < refused < 500
