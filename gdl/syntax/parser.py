"""Text to rules and terms: KIF here, and the infix syntax through its own reader."""

import re
from dataclasses import dataclass

from gdl.errors import GGPError
from gdl.examples import with_expectations_as_bodies
from gdl.syntax.conjunctions import without_and
from gdl.syntax.forms import FormSplitter, Tokens
from gdl.syntax.infix import OPERATION, InfixReader, is_infix
from gdl.syntax.matching import signature_of
from gdl.syntax.problems import MAX_NESTING, MAX_PROBLEMS, MAX_RULE_TOKENS, MalformedError, Problem, quote
from gdl.syntax.source import Node, Source
from gdl.syntax.terms import Rule, Term, arguments_of, is_variable, name_of
from gdl.syntax.text import MAX_FILE_SIZE

_FLAT_TERM = re.compile(r"\(\w+( \w+){1,100}\)", re.ASCII)


@dataclass(frozen=True)
class Parsed:
    source: Source
    rules: tuple[Rule, ...]  # those that could be read
    spelling: dict[str, str]  # case-folded symbol -> as first spelled
    problems: tuple[Problem, ...] = ()  # why the others could not
    unread: frozenset[str] = frozenset()  # the words of those others, case-folded


def parse_rules(text: str, origin: str) -> Parsed:
    """Read every rule that can be read, and report the rest."""
    source = Source(text, origin)
    if len(text) > MAX_FILE_SIZE:
        refusal = source.problem(
            "error", MAX_FILE_SIZE, f"The rules pass the limit of {MAX_FILE_SIZE:,} characters here."
        )
        return Parsed(source, (), {}, (refusal,))
    return _parse_infix(source) if is_infix(text) else _parse_prefix(source)


def _parse_infix(source: Source) -> Parsed:
    reader = InfixReader(source)
    reader.read()
    rules, problems = with_expectations_as_bodies(reader.rules), reader.problems
    heads = {signature_of(rule.head) for rule in rules}
    has_operations = (OPERATION, 2) in heads or (("legal", 1) in heads and not heads & {("legal", 2), ("next", 1)})
    source.syntax = "operations" if has_operations else "infix"
    try:
        rules = rules if has_operations else tuple(without_and(rules, source))
    except MalformedError as error:
        rules, problems = (), [*problems, source.problem("error", error.offset, error.message)]
    return Parsed(source, rules, reader.spelling, tuple(problems), frozenset(reader.unread))


def _parse_prefix(source: Source) -> Parsed:
    tokens = Tokens.of(source.text)
    splitter = FormSplitter(source, tokens)
    splitter.split()
    reader = _Reader(tokens)
    rules = []
    problems = []
    unread: list[str] = []
    read_up_to = 0
    for form in splitter.forms:
        try:
            rules.append(_rule_from(reader.read(form), source))
            unread += tokens.words[read_up_to : form.start]
            read_up_to = form.stop
        except MalformedError as error:
            problems.append(source.problem("error", error.offset, error.message))
            if len(problems) == MAX_PROBLEMS:
                break
    unread += tokens.words[read_up_to:]
    unread_words = frozenset(word.casefold().rstrip(",") for word in unread)
    return Parsed(
        source, with_expectations_as_bodies(rules), reader.spelling, (*splitter.problems, *problems), unread_words
    )


def parse_term(text: str) -> Term:
    """One term, such as a move that a user typed, case-folded."""
    if _FLAT_TERM.fullmatch(text):  # as most are of a game's facts and moves, which can number a million
        return tuple(text[1:-1].lower().split(" "))
    tokens = Tokens.of(text)
    try:
        return _Reader(tokens).read(range(len(tokens.words))).term
    except MalformedError as error:
        raise GGPError(f"Cannot read {quote(text.strip())} as a term. {error.message}") from None


def _rule_from(node: Node, source: Source) -> Rule:
    if node.term == "<=":
        raise MalformedError(node.offset, "This rule is empty. Write (<= head condition ...).")
    position = source.position(node.offset)
    source.nodes[position] = node
    head, *body = arguments_of(node.term) if name_of(node.term) == "<=" else (node.term,)
    return Rule(head, tuple(body), position)


class _Reader:
    """Builds terms from tokens, noting how each symbol is first spelled."""

    def __init__(self, tokens: Tokens) -> None:
        self._tokens = tokens
        self._folded: dict[str, str] = {}
        self.spelling: dict[str, str] = {}

    def read(self, form: range) -> Node:
        words, offsets = self._tokens.words, self._tokens.offsets
        if len(form) > MAX_RULE_TOKENS:
            limit = f"{MAX_RULE_TOKENS:,} words and parentheses"
            raise MalformedError(offsets[form.start], f"This rule passes the limit of {limit}. Split it up.")
        enclosing: list[tuple[int, list[Node]]] = []
        nodes: list[Node] = []
        for index in form:
            word, offset = words[index], offsets[index]
            if word == "(":
                if len(enclosing) == MAX_NESTING:
                    raise MalformedError(offset, f"Terms nest deeper than the limit of {MAX_NESTING} levels.")
                if enclosing and not nodes:
                    raise MalformedError(offset, "A name must follow '(', not another '('. Remove one, or add '<='.")
                enclosing.append((offset, nodes))
                nodes = []
            elif word != ")":
                nodes.append(Node(self._folded.get(word) or self._fold(word, offset), offset))
            elif enclosing:
                start, siblings = enclosing.pop()
                siblings.append(_compound(start, nodes))
                nodes = siblings
            else:
                raise MalformedError(offset, "A ')' closes nothing.")
        if enclosing or len(nodes) != 1:
            raise MalformedError(0, "A ')' is missing." if enclosing else "Write one word, or (name argument ...).")
        return nodes[0]

    def _fold(self, word: str, offset: int) -> str:
        if word == "?":
            raise MalformedError(offset, "A variable needs a name right after the '?', as in ?x.")
        if word.endswith(","):
            raise MalformedError(offset + len(word) - 1, "Commas belong to infix GDL. Separate arguments with spaces.")
        if not word.isprintable():
            index = next(index for index, character in enumerate(word) if not character.isprintable())
            raise MalformedError(offset + index, f"Remove the invisible character U+{ord(word[index]):04X}.")
        folded = self._folded[word] = word.casefold()
        self.spelling.setdefault(folded, word)
        return folded


def _compound(offset: int, parts: list[Node]) -> Node:
    if not parts:
        raise MalformedError(offset, "These parentheses are empty. Remove them, or write (name argument ...).")
    name = parts[0].term
    if is_variable(name):
        raise MalformedError(parts[0].offset, f"A name must follow '(', not the variable {name}. Put the name first.")
    if len(parts) == 1:
        return Node(name, offset)  # `(terminal)` is `terminal`
    return Node(tuple([part.term for part in parts]), offset, tuple(parts[1:]))
