"""Reports as tables."""

import html
from collections.abc import Mapping, Sequence
from typing import Any

Row = dict[str, Any]

MOST_ROWS = 60  # that a notebook shows


class Tabular:
    def table(self) -> list[Row]:
        """Rows of plain values, all with the same keys, as `pandas.DataFrame` and `csv.DictWriter` take them."""
        rows = [*map(_flattened, self._rows())]
        columns = dict.fromkeys(key for row in rows for key in row)
        return [columns | row for row in rows]

    def _rows(self) -> Sequence[Mapping[str, Any]]:
        """A mapping inside a row becomes columns such as `losses.policy`."""
        raise NotImplementedError

    def _caption(self) -> str:
        return ""

    def _repr_html_(self) -> str:
        """Columns without a value are left out, and so are the middle rows of a long table."""
        rows = self.table()
        columns = [key for key in (rows[0] if rows else ()) if any(row[key] is not None for row in rows)]
        if len(rows) > MOST_ROWS:
            rows = [*rows[: MOST_ROWS // 2], dict.fromkeys(columns, "..."), *rows[-MOST_ROWS // 2 :]]
        lines = [_line("th", columns), *(_line("td", [row[key] for key in columns]) for row in rows)]
        return f'<p style="white-space: pre-wrap">{html.escape(self._caption())}</p><table>{"".join(lines)}</table>'


def _flattened(row: Mapping[str, Any]) -> Row:
    flat: Row = {}
    for key, value in row.items():
        inner = _flattened(value) if isinstance(value, Mapping) else None
        flat |= {key: value} if inner is None else {f"{key}.{name}": item for name, item in inner.items()}
    return flat


def _line(tag: str, values: Sequence[Any]) -> str:
    return f"<tr>{''.join(f'<{tag}>{html.escape(_shown(value))}</{tag}>' for value in values)}</tr>"


def _shown(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3f}".rstrip("0").rstrip(".")
    return "" if value is None else str(value)
