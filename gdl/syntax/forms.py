"""Cut a text into its top-level forms, finding the ones whose parentheses do not balance."""

import re
from dataclasses import dataclass

from gdl.syntax.problems import MAX_PROBLEMS, Problem
from gdl.syntax.source import Source

INFIX = (
    "This file starts in prefix KIF, and this looks like the infix syntax. Write it all in one of the two, "
    "here as in (<= (legal ?r noop) (role ?r))."
)

_TOKEN = re.compile(r";[^\n]*|([()]|[^\s();]+)")
_MAX_LOOSE_CONDITIONS = 50
_FOREIGN_COMMENTS = ("%", "#", "//", "/*", "--", "```")


@dataclass(frozen=True)
class Tokens:
    """Parentheses and words, without the comments."""

    words: list[str]
    offsets: list[int]

    @staticmethod
    def of(text: str) -> "Tokens":
        matches = [match for match in _TOKEN.finditer(text) if match.lastindex]
        return Tokens([match[0] for match in matches], [match.start() for match in matches])


class FormSplitter:
    """Parentheses decide where a form ends. Only where they fail does the layout say what was meant."""

    def __init__(self, source: Source, tokens: Tokens) -> None:
        self._source = source
        self._words = tokens.words
        self._offsets = tokens.offsets
        self._closers = self._match_parentheses()
        self.forms: list[range] = []  # the tokens of each balanced form
        self.problems: list[Problem] = []

    def split(self) -> None:
        index = 0
        while index < len(self._words) and len(self.problems) < MAX_PROBLEMS:
            index = self._take_form(index)

    def _match_parentheses(self) -> dict[int, int]:
        closers = {}
        pending: list[int] = []
        for index, word in enumerate(self._words):
            if word == "(":
                if pending and self._must_be_outermost(index):
                    pending.clear()
                pending.append(index)
            elif word == ")" and pending:
                closers[pending.pop()] = index
        return closers

    def _must_be_outermost(self, index: int) -> bool:
        """Whether a line starts here with a rule or an `init`, so that no earlier form can still be open."""
        name = self._word(index + 1).casefold()
        if name == "<=":
            head = self._word(index + 2)
            return not (head.startswith("?") or head.isdigit()) and self._starts_line(index)  # else a comparison
        return name == "init" and self._column(index) == 1 and self._words[index - 1] != "<="

    def _take_form(self, index: int) -> int:
        """Accept or report the form that starts at this token, and say where the next one starts."""
        word = self._words[index]
        if word == ")":
            self._report_extra(index)
            return self._resume_after(index, self._column(self.forms[-1].start) if self.forms else 1)
        if word == "(" and index not in self._closers:
            return self._report_missing(index)
        if word.startswith(_FOREIGN_COMMENTS):
            self._report(index, f"Comments start with ';', not with '{word[:2]}'.")
            return self._next_line(index)
        if word != "(" and self._is_infix(index):
            self._report(index, INFIX)
            return self._resume_after(index, self._column(index))
        stop = self._closers.get(index, index) + 1
        self.forms.append(range(index, stop))
        return stop

    def _is_infix(self, index: int) -> bool:
        word = self._words[index]
        called = self._source.text.startswith("(", self._offsets[index] + len(word))
        return ":-" in word or word == "<=" or (called and self._starts_line(index))

    def _report_missing(self, index: int) -> int:
        column = self._column(index)
        stop = self._resume_after(index, column)
        head_alone = self._word(index + 1) == "<=" and not self._has_body_before(index, stop)
        while head_alone and self._is_loose_condition(stop):  # a body that is not indented
            stop = self._resume_after(self._closers[stop], column)
        words = self._words[index:stop]
        missing = max(1, words.count("(") - words.count(")"))
        last_line = self._source.position(self._offsets[stop - 1]).line
        self._report(
            index,
            f"Unbalanced parentheses: this '(' is never closed. Add the missing {missing} ')' by line {last_line}.",
        )
        return stop

    def _report_extra(self, index: int) -> None:
        start = self._withdraw_broken_form(index)
        stray = self._source.position(self._offsets[index])
        if self._source.position(self._offsets[start]).line == stray.line:
            self._report(index, "Unbalanced parentheses: this ')' closes nothing. Remove a ')' or add the missing '('.")
        else:
            self._report(
                start,
                f"Unbalanced parentheses: this rule has one ')' too many, so the one on line {stray.line} closes "
                "nothing. Remove a ')' or add the missing '('.",
            )

    def _withdraw_broken_form(self, stray: int) -> int:
        """Take back the pieces that a ')' too many cut a form into, and say where the first one starts."""
        start = stray
        while self.forms and self.forms[-1].stop == start:
            piece = self.forms.pop()
            start = piece.start
            if self._word(start + 1) == "<=" or not self._continues_a_form(piece):
                break
        return start

    def _continues_a_form(self, piece: range) -> bool:
        """Whether this was cut loose from the form before, going by its words or its indentation."""
        if self._reads_as_condition(piece):
            return True
        for form in reversed(self.forms[-_MAX_LOOSE_CONDITIONS:]):
            if self._column(form.start) < self._column(piece.start):
                return self._word(form.start + 1) == "<=" or not self._starts_line(piece.start)
        return False

    def _has_body_before(self, rule: int, stop: int) -> bool:
        head = rule + 2
        head_end = self._closers.get(head, stop) if self._word(head) == "(" else head
        return head_end + 1 < stop

    def _is_loose_condition(self, index: int) -> bool:
        if index not in self._closers or self._word(index + 1) == "<=":
            return False
        stop = self._closers[index] + 1
        return self._word(stop) == ")" or self._reads_as_condition(range(index, stop))

    def _reads_as_condition(self, piece: range) -> bool:
        """No fact has variables, or starts with these keywords."""
        keyword = self._word(piece.start + 1).casefold() in ("true", "does", "not", "or", "distinct")
        return keyword or any(self._words[index].startswith("?") for index in piece)

    def _resume_after(self, index: int, column: int) -> int:
        """The next token that looks like the start of a form: a rule, or a line indented no further than `column`."""
        for later in range(index + 1, len(self._words)):
            if self._words[later] == "(" and (
                self._word(later + 1) == "<=" or (self._starts_line(later) and self._column(later) <= column)
            ):
                return later
        return len(self._words)

    def _next_line(self, index: int) -> int:
        later = range(index + 1, len(self._words))
        return next(filter(self._starts_line, later), len(self._words))

    def _word(self, index: int) -> str:
        return self._words[index] if index < len(self._words) else ""

    def _column(self, index: int) -> int:
        return self._source.position(self._offsets[index]).column

    def _starts_line(self, index: int) -> bool:
        return index == 0 or self._source.text.find("\n", self._offsets[index - 1], self._offsets[index]) >= 0

    def _report(self, index: int, message: str) -> None:
        self.problems.append(self._source.problem("error", self._offsets[index], message))
