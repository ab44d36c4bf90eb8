"""From a game's name, path or text to its validated rules."""

import hashlib
import os
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import replace
from pathlib import Path

from gdl.arithmetic.lowering import Lowering
from gdl.checks import validate
from gdl.errors import GGPError, did_you_mean
from gdl.operations.translation import Translation, translate
from gdl.options import apply_options, choose_options
from gdl.paths import printable, user_path
from gdl.percepts import has_percepts
from gdl.rulesheet import Lower, Rulesheet
from gdl.syntax.parser import parse_rules
from gdl.syntax.terms import Rule, name_of, to_kif
from gdl.syntax.text import normalise, read_text
from gdl.uses import ARITHMETIC, declared_use, split_off_annotations

GAMES_FOLDER = Path(__file__).parent / "games"
USUAL_SUFFIXES = (".gdl", ".kif", ".hrf", ".pl", ".txt")  # tried where a rule file is known only by its stem


def bundled_games() -> list[str]:
    return sorted(path.stem for path in GAMES_FOLDER.glob("*.gdl"))


def load_rules(spec: str | os.PathLike[str], options: Mapping[str, object] | None = None) -> Rulesheet:
    """Read a bundled game or a rule file, as in "go3d:size=4". `options` prevail over those in `spec`."""
    location, spec_options = split_spec(spec)
    path = _find_file(location)
    return rules_from_text(read_text(path), printable(path.stem), {**spec_options, **(options or {})}, printable(path))


def rules_from_text(
    text: str, name: str = "game", options: Mapping[str, object] | None = None, origin: str | None = None
) -> Rulesheet:
    """Parse and validate rules. `origin` stands for the file in messages. Raises `RulesError` with every error."""
    parsed = parse_rules(normalise(text), origin or name)
    translation = translate(parsed) if parsed.source.syntax == "operations" else Translation(parsed, (), (), [])
    valid = validate(translation.parsed)
    allowed = valid.option_values
    chosen = choose_options(name, allowed, options or {})
    written = apply_options(valid.program.rules, chosen)
    uses = valid.program.uses
    rules, annotations = split_off_annotations(written, uses)
    identity, warnings = _identity(rules, uses), translation.warnings + valid.mended
    if translation.parsed is not parsed:
        aside = {rule.position for rule in annotations} - {rule.position for rule in rules}
        own = (rule for rule in parsed.rules if rule.position not in aside and not declared_use(rule))
        identity = _identity(apply_options(list(own), chosen), uses)
    lower: Lower = tuple
    if ARITHMETIC in uses:
        lowering = Lowering(replace(valid.program, rules=written), translation.guards, translation.sure_moves)
        rules, lower = lowering.plain(rules), lowering.plain
        warnings += lowering.warnings
    roles = [name_of(rule.head[1]) for rule in rules if name_of(rule.head) == "role"]
    return Rulesheet(
        name=name,
        origin=parsed.source.origin,
        text=parsed.source.text,
        options=chosen,
        label=_label(name, chosen, allowed),
        rules=rules,
        roles=tuple(parsed.spelling[role] for role in roles),
        spelling=parsed.spelling,
        no_repeat=valid.no_repeat,
        identity=identity,
        option_values=allowed,
        has_percepts=has_percepts(rules),
        uses=uses,
        annotations=annotations,
        lower=lower,
        written=written,
        warnings=tuple(warnings),
        hints=valid.hints,
        syntax=parsed.source.syntax,
        origins=translation.origins,
        sentences=parsed.source.sentences,
    )


def split_spec(spec: str | os.PathLike[str]) -> tuple[str, dict[str, str]]:
    """Split "go3d:size=4,komi=2" into the name or path and the options. A colon may also be part of a path."""
    text = os.fspath(spec)
    location, _, tail = text.rpartition(":")
    if not location or _is_file(text) or "/" in tail or "\\" in tail:
        return text, {}
    if "=" not in tail and not (_is_file(location) or location.casefold() in bundled_games()):
        return text, {}
    options = {}
    for setting in filter(str.strip, tail.split(",")):
        name, _, value = (part.strip() for part in setting.partition("="))
        if not name or not value:
            raise GGPError(f"Cannot read the option '{setting}' in '{text}'. Write {location}:name=value,name=value.")
        if name.casefold() in options:
            raise GGPError(f"The option '{name}' is given twice in '{text}'.")
        options[name.casefold()] = value
    return location, options


def _find_file(location: str) -> Path:
    """A bundled name wins over a file of that name, which can still be had as ./name."""
    games = bundled_games()
    if location.casefold() in games:
        return GAMES_FOLDER / f"{location.casefold()}.gdl"
    path = user_path(location)
    if location and os.path.exists(path):  # noqa: PTH110 - Path.exists raises on a name too long for a file
        return path
    suggestion = did_you_mean(location, [*_neighbours(path), *games])
    raise GGPError(f"There is no game or file '{location}'.{suggestion} The bundled games are: {', '.join(games)}.")


def _is_file(location: str) -> bool:
    return os.path.isfile(user_path(location))  # noqa: PTH113 - Path.is_file raises on a name too long for a file


def _neighbours(path: Path) -> Iterable[str]:
    try:
        return [str(other) for other in path.parent.iterdir() if other.is_file()]
    except (OSError, ValueError):
        return []


def _label(name: str, chosen: Mapping[str, str], allowed: Mapping[str, Sequence[str]]) -> str:
    changed = ",".join(f"{option}={value}" for option, value in chosen.items() if value != allowed[option][0])
    return f"{name}:{changed}" if changed else name


def _identity(rules: Iterable[Rule], uses: Set[str]) -> str:
    """Of the rules as they were written, so that a better way to make plain GDL of them keeps trained nets valid."""
    lines = [ARITHMETIC] * (ARITHMETIC in uses) + [to_kif(("<=", rule.head, *rule.body)) for rule in rules]
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()
