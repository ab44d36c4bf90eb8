"""Any inferred board as text: a row, a grid, a hexagon, dots with lines, or layers side by side."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

import click

from ggp.boards import DrawnBoard, Mark
from ggp.games import Game
from ggp.terminal.glyphs import EMPTY, Glyph, glyphs_of
from nets.encoding.board import Point

DOT = "+"
LAYER_GAP = 4

Canvas = dict[tuple[int, int], str]  # (row counted upwards, column of the first character) -> text


class BoardDrawer:
    """The first coordinate runs across and the second up, except on a hexagon, where the first is the row."""

    def __init__(self, game: Game, board: DrawnBoard) -> None:
        self._board = board
        self._glyphs = glyphs_of(game, board)
        links = [mark for mark in board.facts.values() if len(mark.cells) > 1]
        self._lined = len(board.shape) == 2 and bool(links) and all(map(_joins_neighbours, links))
        self._between_dots = board.inner_kinds() if self._lined else set()
        self._slant = 0 if self._lined else _slant(board)

    def shows(self, fact: str) -> bool:
        mark = self._board.facts.get(fact)
        return mark is not None and (self._lined or len(mark.cells) == 1)

    def draw(self, facts: Iterable[str], last_moves: Iterable[str], columns: int) -> list[str]:
        """Lines with colours in them, and a key. Layers wrap at `columns`."""
        marks = [self._board.facts[fact] for fact in sorted(facts) if self.shows(fact)]
        moved = [self._board.moves[move].cells for move in last_moves if move in self._board.moves]
        if self._lined:
            lines = self._dots(marks, moved)
        else:
            signs = self._signs(marks, {cell for cells in moved for cell in cells})
            texts = {cell: signs.get(cell, EMPTY) for cell in self._board.cells}
            lines = self._hexagon(texts) if self._slant else self._layers(texts, columns)
        return [*lines, "", *wrapped(self._key(marks), columns)]

    def _signs(self, marks: Iterable[Mark], marked: Collection[Point] = ()) -> dict[Point, str]:
        glyphs: dict[Point, list[Glyph]] = defaultdict(list)
        for mark in marks:
            if (glyph := self._glyphs[mark.kind]).sign != EMPTY:
                glyphs[mark.cells[0]].append(glyph)
        return {
            cell: "+".join(click.style(glyph.sign, fg=glyph.colour, reverse=cell in marked) for glyph in held)
            for cell, held in glyphs.items()
        }

    def _key(self, marks: Iterable[Mark]) -> list[str]:
        kinds = {mark.kind for mark in marks}
        named = [g for kind, g in self._glyphs.items() if kind in kinds and g.meaning and g.sign != EMPTY]
        order = ("row", "diagonal") if self._slant else ("across", "up", "layer")[: len(self._board.shape)]
        cells = [f"A cell is: {', '.join(order)}"] * (len(order) > 1)
        return [f"{click.style(glyph.sign, fg=glyph.colour)} {glyph.meaning}" for glyph in named] + cells

    def _layers(self, texts: Mapping[Point, str], columns: int) -> list[str]:
        across, up, depth = (*self._board.axes, ("",), ("",))[:3]
        step = 1 + max(map(width_of, [*texts.values(), *across]))
        canvases: list[Canvas] = [_axes(across, up, step, 1) for _ in depth]
        for cell, text in texts.items():
            x, y, z = (*cell, 0, 0)[:3]
            canvases[z][y, x * step] = text
        if len(depth) == 1:
            return _lines(canvases[0])
        blocks = [[f"layer {name}", *_lines(canvas)] for name, canvas in zip(depth, canvases, strict=True)]
        width = LAYER_GAP + max(width_of(line) for block in blocks for line in block)
        abreast, lines = max(1, (columns + LAYER_GAP) // width), []
        for first in range(0, len(blocks), abreast):
            rows = zip(*blocks[first : first + abreast], strict=True)
            lines += ["", *("".join(padded(part, width) for part in row).rstrip() for row in rows)]
        return lines[1:]

    def _hexagon(self, texts: Mapping[Point, str]) -> list[str]:
        rows, diagonals = self._board.axes
        half = 1 + max(map(width_of, [*texts.values(), *diagonals])) // 2 + 1

        def place(row: int, diagonal: int) -> tuple[int, int]:
            return row, half * (2 * diagonal + self._slant * row)

        canvas = {place(*cell): text for cell, text in texts.items()}
        # A diagonal is labelled below its foot, and a row at the end that this leaves free.
        for diagonal, label in enumerate(diagonals):
            canvas[place(min(r for r, d in texts if d == diagonal) - 1, diagonal)] = _faint(label)
        for row, label in enumerate(rows):
            spanned = [d for r, d in texts if r == row]
            canvas[place(row, min(spanned) - 1 if self._slant < 0 else max(spanned) + 1)] = _faint(label)
        return _lines(canvas)

    def _dots(self, marks: Sequence[Mark], moved: Collection[tuple[Point, ...]]) -> list[str]:
        across, up = self._board.axes
        single = [mark for mark in marks if len(mark.cells) == 1]
        on_dots = self._signs(mark for mark in single if mark.kind not in self._between_dots)
        between = self._signs(mark for mark in single if mark.kind in self._between_dots)
        size = max(map(width_of, [*on_dots.values(), *between.values(), *across]))
        step = 2 * size + 2
        canvas = _axes(across, up, step, 2)
        canvas |= {(2 * y, x * step): on_dots.get((x, y), DOT) for x, y in self._board.cells}
        canvas |= {(2 * y + 1, x * step + step // 2): sign for (x, y), sign in between.items()}
        for mark in (mark for mark in marks if len(mark.cells) == 2):
            (x, y), (_, other_y) = sorted(mark.cells)
            start = width_of(canvas[2 * y, x * step])
            place, line = (
                ((2 * y, x * step + start), "-" * (step - start)) if y == other_y else ((2 * y + 1, x * step), "|")
            )
            canvas[place] = click.style(line, fg="red", bold=True) if mark.cells in moved else line
        return _lines(canvas)


def width_of(text: str) -> int:
    return len(click.unstyle(text))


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


def _axes(across: Sequence[str], up: Sequence[str], step: int, rise: int) -> Canvas:
    canvas = {(-1, x * step): _faint(label) for x, label in enumerate(across)}
    return canvas | {(y * rise, -2 - len(label)): _faint(label) for y, label in enumerate(up) if label}


def _lines(canvas: Canvas) -> list[str]:
    left = min(column for _, column in canvas)
    lines = dict.fromkeys(range(max(canvas)[0], min(canvas)[0] - 1, -1), "")
    for (row, column), text in sorted(canvas.items()):
        lines[row] = padded(lines[row], column - left) + text
    return list(lines.values())


def _faint(label: str) -> str:
    return click.style(label, dim=True)


def _joins_neighbours(mark: Mark) -> bool:
    return len(mark.cells) == 2 and sum(abs(a - b) for a, b in zip(*mark.cells, strict=True)) == 1


def _slant(board: DrawnBoard) -> int:
    """Which way the rows shift if the board is a square less two opposite triangles, and so a hexagon; else 0."""
    if len(board.shape) != 2:
        return 0
    box = [(row, diagonal) for row in range(board.shape[0]) for diagonal in range(board.shape[1])]
    for slant in (-1, 1):
        used, possible = ({diagonal + slant * row for row, diagonal in cells} for cells in (board.cells, box))
        cut_twice = min(possible) < min(used) and max(used) < max(possible)
        if cut_twice and board.cells == {(r, d) for r, d in box if min(used) <= d + slant * r <= max(used)}:
            return slant
    return 0
