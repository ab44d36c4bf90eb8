"""Writes the tables of docs/config.md from the schema: `python scripts/config_docs.py`."""

import json
import textwrap
from collections.abc import Iterator
from pathlib import Path

from selfplay.config.schema import Config
from selfplay.config.section import Section

PAGE = Path(__file__).parents[1] / "docs" / "config.md"
MARK = "<!-- scripts/config_docs.py writes all below. -->"

Row = tuple[str, str, str]


def rows_of(section: type[Section], prefix: str = "") -> Iterator[Row]:
    for name, field in section.model_fields.items():
        if not isinstance(field.default, Section):
            default = "" if field.default is None else f"`{json.dumps(field.default).strip(chr(34))}`"
            yield f"`{prefix}{name}`", default, field.description or ""
        elif section is not Config:
            yield from rows_of(type(field.default), f"{prefix}{name}.")


def page() -> str:
    sections = {"Top level": Config} | {
        f"`{name}`": type(field.default)
        for name, field in Config.model_fields.items()
        if isinstance(field.default, Section)
    }
    lines, first_seen = [PAGE.read_text().partition(MARK)[0] + MARK], dict[Row, str]()
    for title, section in sections.items():
        lines += ["", f"## {title}", "", "| Key | Default | Meaning |", "|---|---|---|"]
        shared: dict[str, list[str]] = {}
        for row in rows_of(section):
            if first_seen.setdefault(row, title) == title:
                lines.append(f"| {' | '.join(row)} |")
            else:
                shared.setdefault(first_seen[row], []).append(row[0])
        for where, keys in shared.items():
            lines += ["", textwrap.fill(f"As under {where}: {', '.join(keys)}.", 120)]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page())
