"""Laying out text that has colours in it."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import click
from rich.cells import cell_len


class Canvas:
    """Cells are `step` characters and `rise` rows apart. Each row of hexagons shifts by half a cell."""

    def __init__(self, step: int, rise: int, slant: int = 0, blocks: Sequence[int] = ()) -> None:
        self.rise, self._step, self._slant, self._blocks = rise, step, slant, blocks
        self._texts: dict[tuple[int, int], str] = {}  # by row, and the column of the first character

    def write(self, point: Sequence[float], text: str, shift: int = 0) -> None:
        """Over whatever is there."""
        row, column = self._locate(point)
        for covered in range(1, width_of(text)):
            self._texts.pop((row, column + shift + covered), None)
        self._texts[row, column + shift] = text

    def join(self, start: Sequence[float], end: Sequence[float], **style: Any) -> None:
        """A line between two points, which leaves them free."""
        (row, column), (last_row, last_column) = self._locate(start), self._locate(end)
        rows, columns = last_row - row, last_column - column
        flat, steep = abs(columns) > 5 * abs(rows), 2 * abs(columns) < abs(rows)
        stroke = "-" if flat else "|" if steep else "/" if rows * columns > 0 else "\\"
        length = abs(columns if flat else rows)
        for n in range(1, length):
            self._texts[row + round(rows * n / length), column + round(columns * n / length)] = click.style(
                stroke, **style
            )

    def lines(self) -> list[str]:
        left = min((column for _, column in self._texts), default=0)
        rows = [row for row, _ in self._texts] or [0]
        lines = dict.fromkeys(range(max(rows), min(rows) - 1, -1), "")
        for (row, column), text in sorted(self._texts.items()):
            lines[row] = padded(lines[row], column - left) + text
        return list(lines.values())

    def _locate(self, point: Sequence[float]) -> tuple[int, int]:
        x, y = point[:2]
        across, up = (int(x // self._blocks[0]), int(y // self._blocks[1])) if self._blocks else (0, 0)
        return round(self.rise * y) + up, math.floor(self._step * (x - self._slant * y / 2) + 0.5) + 2 * across


def width_of(text: str) -> int:
    return cell_len(click.unstyle(text))


def padded(text: str, width: int) -> str:
    return text + " " * (width - width_of(text))


def wrapped(items: Iterable[str], columns: int, gap: str = "   ") -> list[str]:
    """Lines that break only between items."""
    lines: list[str] = []
    for item in items:
        if lines and width_of(lines[-1] + gap + item) <= columns:
            lines[-1] += gap + item
        else:
            lines.append(item)
    return lines
