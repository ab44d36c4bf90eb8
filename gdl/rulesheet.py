"""A game's rules, read and validated, with its options applied."""

from collections.abc import Mapping
from dataclasses import dataclass

from gdl.syntax.terms import Rule


@dataclass(frozen=True, eq=False)
class Rulesheet:
    name: str  # the bundled name, or the file's stem
    origin: str  # the FILE of messages
    text: str  # the source; with `options`, all that is needed to read these rules again
    options: Mapping[str, str]  # the value of every option, defaults included
    label: str  # the name with the options that differ from their defaults, such as "go3d:size=4"
    rules: tuple[Rule, ...]
    roles: tuple[str, ...]  # as first spelled
    spelling: Mapping[str, str]  # case-folded symbol -> as first spelled
    no_repeat: tuple[str, ...]  # the relations named by `no_repeat`, case-folded
    identity: str  # a hash of the case-folded rules and the options: comments, layout and case do not change it
