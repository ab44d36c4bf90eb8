"""A game's rules, read and validated, with its options applied."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from gdl.hints import Hints
from gdl.origins import Origins
from gdl.syntax.problems import Problem
from gdl.syntax.source import Syntax
from gdl.syntax.terms import Position, Rule, Term, rename, to_kif

# Play stops after this many plies, so that a game that cycles cannot hang anything.
PLY_CAP = 2000

Lower = Callable[[Sequence[Rule]], tuple[Rule, ...]]


@dataclass(frozen=True, eq=False)
class Rulesheet:
    name: str  # the bundled name, or the file's stem
    origin: str  # the FILE of messages
    text: str  # the source; with `options`, all that is needed to read these rules again
    options: Mapping[str, str]  # the value of every option, defaults included
    label: str  # the name with the options that differ from their defaults, such as "go3d:size=4"
    rules: tuple[Rule, ...]  # the game, in plain GDL
    roles: tuple[str, ...]  # as first spelled
    spelling: Mapping[str, str]  # case-folded symbol -> as first spelled
    no_repeat: tuple[str, ...]  # the relations named by `no_repeat`, case-folded
    identity: str  # a hash of the case-folded rules and the options: comments, layout and case do not change it
    # The values that each option may take, the default first.
    option_values: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    has_percepts: bool = False  # whether `sees` says what the roles are told
    uses: frozenset[str] = frozenset()  # the additions that `use` lines switch on
    annotations: tuple[Rule, ...] = ()  # tests and drawing hints, and the rules that only they need, as written
    lower: Lower = tuple  # makes plain GDL of those
    written: tuple[Rule, ...] = ()  # all the rules as the file has them, with the options applied
    warnings: tuple[Problem, ...] = ()  # those that came up in making plain GDL of them; `find_warnings` has all
    hints: Hints = field(default_factory=Hints)
    syntax: Syntax = "prefix"  # of the file. For "operations", `written` has the translation, at the file's lines.
    origins: Origins = field(default_factory=Origins)  # of what that translation added
    sentences: Mapping[Position, str] = field(default_factory=dict)  # the text of each rule of an infix file

    @property
    def comment_mark(self) -> str:
        return ";" if self.syntax == "prefix" else "%"

    @property
    def description(self) -> str:
        """The first line of comment that has words in it."""
        comments = (line.strip() for line in self.text.splitlines() if line.lstrip().startswith(self.comment_mark))
        return next(
            (comment.strip(f"{self.comment_mark} \t") for comment in comments if any(map(str.isalpha, comment))), ""
        )

    @cached_property
    def annotated(self) -> "Rulesheet":
        """With the annotations among its rules. Their arithmetic may be slow or refused, which play never notices."""
        return replace(self, rules=self.rules + self.lower(self.annotations), annotations=())

    def spell(self, term: Term) -> str:
        """A case-folded term as KIF, spelled as the file first spells it."""
        return to_kif(rename(term, self.spelling))

    def text_of(self, rule: Rule) -> str:
        """One of the written rules, on one line, in the file's syntax."""
        return self.sentences.get(rule.position) or self.spell(rule.as_term())
