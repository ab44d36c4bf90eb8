"""Infix text to rules: `head :- a & ~b`, the same in Prolog's style, and `move :: conditions ==> effects`.

Terms are those of the prefix syntax. A body may also have `and`, and an operation rule is a fact `(:: move effects)`.
"""

import re
from collections.abc import Callable
from itertools import count

from gdl.syntax.problems import MAX_NESTING, MAX_PROBLEMS, MAX_RULE_TOKENS, MalformedError, Problem, quote
from gdl.syntax.source import Node, Source
from gdl.syntax.terms import Rule, Term, arguments_of, is_variable, name_of

OPERATION, TRANSITION = "::", "==>"

_COMMENT = r"%[^\n]*|/\*.*?(?:\*/|\Z)"
_TOKEN = re.compile(rf"{_COMMENT}|(-?[0-9]+\.[0-9]+|-[0-9]+|\w+|:-|::|==>|:=|<=|\\\+|[\\=<>]+|\S)", re.DOTALL)
_FIRST_TOKEN = re.compile(
    rf"{_COMMENT}|(?:;|#|//)[^\n]*|(\w\(|:-|::|^[ \t]*role\s+\((?!role)|\()", re.DOTALL | re.MULTILINE
)
_WORD = re.compile(r"-?\w")
_CONNECTIVES = (":-", OPERATION, TRANSITION, "&", "|", ",", "~", "\\+", "(")
_TAKING_FORMULAS = ("not", "and", "or", "count", "expect")

_MIXED = "This file starts in the infix syntax, and {} prefix KIF. Write it all in one of the two, here as in {}."
_KIF_SENTENCE = _MIXED.format("this is", "legal(R,noop) :- role(R)")
_COMPARISON = "Infix GDL has no operators between terms. Write same(A,B), distinct(A,B), leq(A,B) or plus(A,B,Sum)."
_ADVICE = {
    "?": _MIXED.format("a variable with '?' belongs to", "cell(X,Y)"),
    "<=": _MIXED.format("'<=' belongs to", "legal(R,noop) :- role(R)"),
    ":=": "Definitions with ':=' are not supported. Write a relation, with the result as its last argument.",
    "[": "Lists are not supported. Write facts, or a term such as pair(A,B).",
    **dict.fromkeys("\"'", "Quoted text is not supported. A constant has only letters, digits and '_'."),
    **{mark: f"Comments in the infix syntax start with '%', not with '{mark}'." for mark in ";#/"},
    **dict.fromkeys(("=", "==", "\\=", "\\==", "<", ">", "=<", ">=", "+", "*"), _COMPARISON),
}


def is_infix(text: str) -> bool:
    """Whether, comments aside, `name(` or `:-` comes before any other parenthesis."""
    return next((token[1] for token in _FIRST_TOKEN.finditer(text) if token[1]), "(") != "("


def to_infix(term: Term) -> str:
    name, parts = name_of(term), [*map(to_infix, arguments_of(term))]
    if is_variable(term):
        return name[1].upper() + name[2:]
    if not parts:
        return name
    if name == "<=":
        return f"{parts[0]} :- {' & '.join(parts[1:])}"
    if name in ("and", "or"):
        return f"({(' & ' if name == 'and' else ' | ').join(parts)})"
    return f"~{parts[0]}" if name == "not" and len(parts) == 1 else f"{name}({','.join(parts)})"


class InfixReader:
    def __init__(self, source: Source) -> None:
        self._source = source
        tokens = [token for token in _TOKEN.finditer(source.text) if token[1]]
        self._words = [token[0] for token in tokens] + [""]
        self._offsets = [token.start() for token in tokens] + [len(source.text.rstrip())]
        self._has_full_stops = "." in self._words
        self._start = self._index = 0
        self._in_operation = False
        self._symbols: dict[str, str] = {}
        self._anonymous = (f"_{number}" for number in count(1))
        self._written = set(self._words)
        self.spelling: dict[str, str] = {}
        self.rules: list[Rule] = []
        self.problems: list[Problem] = []
        self.unread: set[str] = set()

    def read(self) -> None:
        while self._word and len(self.problems) < MAX_PROBLEMS:
            self._start = self._index
            try:
                self._add(self._sentence())
            except MalformedError as error:
                self.problems.append(self._source.problem("error", error.offset, error.message))
                self._skip_sentence()
        self.unread.update(word.casefold() for word in self._words[self._index :])

    @property
    def _word(self) -> str:
        return self._words[self._index]

    def _add(self, node: Node) -> None:
        position = self._source.position(node.offset)
        self._source.nodes[position] = node
        self._source.sentences[position] = " ".join(re.sub(_COMMENT, "", self._text_read(), flags=re.DOTALL).split())
        head, *body = arguments_of(node.term) if name_of(node.term) == "<=" else (node.term,)
        self.rules.append(Rule(head, tuple(body), position))

    def _text_read(self) -> str:
        last = self._index - 1
        return self._source.text[self._offsets[self._start] : self._offsets[last] + len(self._words[last])]

    def _sentence(self) -> Node:
        if not _WORD.match(self._word):
            raise self._unexpected("a fact or a rule")
        head = self._term(0)
        if is_variable(head.term):
            raise MalformedError(head.offset, "A fact or a rule starts with a name in lower case, not with a variable.")
        self._in_operation = self._word == OPERATION
        if self._accept(":-"):
            body = self._formula(0, commas=True)
            head = _joined("<=", [head, *_conjuncts(body)])
        elif self._accept(OPERATION):
            head = _joined(OPERATION, [head, self._effects(0)])
        if not self._accept(".") and self._word and not _WORD.match(self._word) and not self._starts_line(self._index):
            raise self._unexpected("the end of the sentence")
        return head

    def _effects(self, depth: int) -> Node:
        first = self._formula(depth, commas=True)
        return _joined(TRANSITION, [first, self._effects(depth + 1)]) if self._accept(TRANSITION) else first

    def _formula(self, depth: int, commas: bool) -> Node:
        def conjunction() -> Node:
            return self._series("and", lambda: self._literal(depth), "&", *"," * commas)

        return self._series("or", conjunction, "|", *";" * self._has_full_stops)

    def _series(self, name: str, part: Callable[[], Node], *separators: str) -> Node:
        parts = [part()]
        while self._accept(*separators):
            parts.append(part())
        return _joined(name, parts) if len(parts) > 1 else parts[0]

    def _literal(self, depth: int) -> Node:
        offset = self._require_depth(depth)
        if self._accept("~", "\\+"):
            inner = self._literal(depth + 1)
            return Node(("not", inner.term), offset, (inner,))
        if self._accept("("):
            inner = self._effects(depth + 1) if self._in_operation else self._formula(depth + 1, commas=True)
            self._require_closing(offset)
            return inner
        if not _WORD.match(self._word):
            raise self._unexpected("a condition")
        return self._term(depth)

    def _term(self, depth: int) -> Node:
        offset = self._require_depth(depth)
        if not _WORD.match(self._word):
            raise self._unexpected("a constant or a variable")
        name = self._symbol(self._word)
        self._index += 1
        opening = self._offsets[self._index]
        if self._word != "(" or self._is_kif(self._index):
            return Node(name, offset)
        if is_variable(name):
            raise MalformedError(offset, "A name in lower case must stand before '(', not a variable.")
        self._index += 1
        arguments: list[Node] = []
        while self._word != ")" if not arguments else self._accept(","):
            is_formula = name in _TAKING_FORMULAS or name.endswith("ofall")
            arguments.append(self._formula(depth + 1, commas=False) if is_formula else self._term(depth + 1))
        self._require_closing(opening)
        if name == "not" and len(arguments) > 1:
            arguments = [_joined("and", arguments)]
        elif name in ("count", "expect"):
            arguments = [part for argument in arguments for part in _conjuncts(argument)]
        return _joined(name, arguments)._replace(offset=offset) if arguments else Node(name, offset)

    def _symbol(self, word: str) -> str:
        """Case matters in this syntax. So a word that differs from an earlier one only in case gets a number."""
        if word == "_":
            word = next(name for name in self._anonymous if name not in self._written)
        if word not in self._symbols:
            first = spelled = f"?{word}" if word[0].isupper() or word[0] == "_" else word
            for number in count(2):
                if spelled.casefold() not in self.spelling:
                    break
                spelled = f"{first}_{number}"
            self._symbols[word], self.spelling[spelled.casefold()] = spelled.casefold(), spelled
        return self._symbols[word]

    def _accept(self, *words: str) -> bool:
        self._index += (found := self._word in words)
        return found

    def _require_depth(self, depth: int) -> int:
        """Gives the offset of the next token."""
        if depth > MAX_NESTING:
            raise MalformedError(
                self._offsets[self._index], f"Terms nest deeper than the limit of {MAX_NESTING} levels."
            )
        if self._index - self._start > MAX_RULE_TOKENS:
            message = f"This rule passes the limit of {MAX_RULE_TOKENS:,} words and signs. Split it up."
            raise MalformedError(self._offsets[self._start], message)
        return self._offsets[self._index]

    def _require_closing(self, opening: int) -> None:
        if self._accept(")"):
            return
        if self._word in ("", ".", ":-", OPERATION, "&", TRANSITION) or self._starts_line(self._index):
            raise MalformedError(opening, "Unbalanced parentheses: this '(' is never closed. Add the missing ')'.")
        raise self._unexpected("',' or ')'")

    def _unexpected(self, wanted: str) -> MalformedError:
        word, offset = self._word, self._offsets[self._index]
        if not word:
            return MalformedError(offset, f"The file ends where {wanted} must follow. Finish the rule.")
        if not word.isprintable():
            return MalformedError(offset, f"Remove the invisible character U+{ord(word[0]):04X}.")
        if word == "(" and (self._index == self._start or self._is_kif(self._index)):
            return MalformedError(offset, _KIF_SENTENCE)
        if word == ")" and wanted in ("a fact or a rule", "the end of the sentence"):
            return MalformedError(offset, "Unbalanced parentheses: this ')' closes nothing. Remove it.")
        return MalformedError(offset, _ADVICE.get(word, f"Expected {wanted}, but found {quote(word)}."))

    def _is_kif(self, opening: int) -> bool:
        """Whether this '(' stands apart, and before `<=` or two words with nothing between them."""
        first, second = [*self._words[opening + 1 : opening + 3], "", ""][:2]
        apart = self._source.text[self._offsets[opening] - 1].isspace()
        return apart and (first == "<=" or bool(_WORD.match(first) and (_WORD.match(second) or second == "?")))

    def _starts_line(self, index: int) -> bool:
        return index == 0 or self._source.text.find("\n", self._offsets[index - 1], self._offsets[index]) >= 0

    def _skip_sentence(self) -> None:
        """On to the next line that starts with a word, is indented no further, and continues nothing."""
        column = self._source.position(self._offsets[self._start]).column
        self._index = max(self._index, self._start + 1)
        while self._word and not (
            _WORD.match(self._word)
            and self._starts_line(self._index)
            and self._source.position(self._offsets[self._index]).column <= column
            and self._words[self._index - 1] not in _CONNECTIVES
        ):
            self._index += 1
        self.unread.update(word.casefold() for word in self._words[self._start : self._index])


def _joined(name: str, parts: list[Node]) -> Node:
    return Node((name, *(part.term for part in parts)), parts[0].offset, tuple(parts))


def _conjuncts(node: Node) -> tuple[Node, ...]:
    return node.children if name_of(node.term) == "and" and node.children else (node,)
