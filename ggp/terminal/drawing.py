"""Any inferred board as text: a row, a grid, hexagons, a graph, dots with lines, or layers side by side."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import zip_longest

import click
import numpy as np

from ggp.boards import DrawnBoard, Mark
from ggp.boards.clicks import Cells
from ggp.games import Game
from ggp.terminal.canvas import Canvas, padded, width_of, wrapped
from ggp.terminal.glyphs import EMPTY, Glyph, glyphs_of
from nets.encoding.board import Point

DOT = "+"
LAYER_GAP = 4


class BoardDrawer:
    """It works on cells that are turned, so that their first coordinate runs across and their second up."""

    def __init__(self, game: Game, board: DrawnBoard) -> None:
        self._board, self._glyphs, self._boxes = board, glyphs_of(game, board), board.boxes()
        self._across, self._up, self._layers = (*board.turned_axes, ("",), ("",))[:3]
        self._cells = set(map(self._turned, board.cells))
        joining = any(len(mark.cells) == 2 for mark in board.facts.values())
        # An open board has a row and a column of text between its cells.
        self._open = bool(board.links) or joining or any(look.is_between_cells for look in board.looks.values())

    def shows(self, fact: str) -> bool:
        mark = self._board.facts.get(fact)
        return mark is not None and (len(mark.cells) == 1 or (len(mark.cells) == 2 and _are_close(*mark.cells)))

    def draw(self, facts: Iterable[str], moved: Collection[Cells], columns: int) -> list[str]:
        """Lines with colours in them, and a key. `moved` has the cells of each last move. Layers wrap at `columns`."""
        board = self._board
        marks = [board.facts[fact] for fact in sorted(facts) if self.shows(fact)]
        marks = [mark for mark in marks if not board.looks[mark.kind].blank]
        on_cells = [mark for mark in marks if self._has_sign(mark) and mark.kind not in self._boxes]
        signs = self._signs(on_cells, {cell for cells in moved for cell in cells if not board.dots})
        texts = {cell: signs.get(cell, DOT if board.dots else EMPTY) for cell in self._cells}
        blocks = self._blocks(texts, [mark for mark in marks if mark not in on_cells], moved)
        if board.names:
            names = {self._turned(cell): _faint(name.replace(" ", ",")) for cell, name in board.names.items()}
            blocks += self._blocks(names, [], ())
        return [*_abreast(blocks, columns), "", *wrapped(self._key(marks), columns)]

    def _turned(self, cell: Point) -> Point:
        return (*self._board.turned(cell), 0, 0)[:3]

    def _has_sign(self, mark: Mark) -> bool:
        return len(mark.cells) == 1 and not self._board.looks[mark.kind].is_between_cells

    def _signs(self, marks: Iterable[Mark], marked: Collection[Point] = ()) -> dict[Point, str]:
        glyphs: dict[Point, list[Glyph]] = defaultdict(list)
        for mark in marks:
            glyphs[mark.cells[0]].append(self._glyphs[mark.kind])
        return {
            self._turned(cell): "+".join(click.style(g.sign, fg=g.colour, reverse=cell in marked) for g in held)
            for cell, held in glyphs.items()
        }

    def _key(self, marks: Iterable[Mark]) -> list[str]:
        board, entries = self._board, []
        kinds = {mark.kind for mark in marks if self._has_sign(mark)}
        for kind, glyph in self._glyphs.items():
            joins = f" joins {('left and right', 'top and bottom')[board.sides[kind]]}" if kind in board.sides else ""
            if joins or (kind in kinds and glyph.meaning):
                entries.append(" ".join([click.style(glyph.sign, fg=glyph.colour), *glyph.meaning.split()]) + joins)
        down = len(board.shape) > 1 and board.orientation.backwards[1]
        ways = ("diagonal", "row", "layer") if board.slant else ("across", "down" if down else "up", "layer")
        order = [ways[board.orientation.axes.index(axis)] for axis in range(len(board.shape) - board.stacked)]
        return list(dict.fromkeys(entries)) + [f"A cell is: {', '.join(order)}"] * (len(order) > 1 and not board.names)

    def _blocks(self, texts: Mapping[Point, str], between: Sequence[Mark], moved: Collection[Cells]) -> list[list[str]]:
        """The lines of each layer."""
        board = self._board
        labels = () if board.names else self._across
        boxes = self._signs(mark for mark in between if mark.kind in self._boxes)
        size = max(map(width_of, [*texts.values(), *labels, *boxes.values()]))
        step = 2 * size + 2 if board.dots else max(4, size + 2 - size % 2) if board.slant or self._open else size + 1
        canvases = [Canvas(step, 1 + self._open, board.slant, board.blocks) for _ in self._layers]
        for start, end in board.links:
            canvases[0].join(board.turned(start), board.turned(end), dim=True)
        for mark in between:
            self._between(canvases[self._turned(mark.cells[0])[2]], mark, mark.cells in moved)
        for (x, y, z), text in texts.items():
            canvases[z].write((x, y), text)
        for canvas in canvases:
            self._mark_sides(canvas)
            if not board.names:
                self._label(canvas)
        titles = [[name if board.stacked else f"layer {name}"] * (len(canvases) > 1) for name in self._layers]
        return [[*title, *canvas.lines()] for title, canvas in zip(titles, canvases, strict=True)]

    def _between(self, canvas: Canvas, mark: Mark, is_new: bool) -> None:
        """A box, a line, or a wall."""
        glyph, look = self._glyphs[mark.kind], self._board.looks[mark.kind]
        (x, y, _), (u, v, _) = self._turned(mark.cells[0]), self._turned(mark.cells[-1])
        colour = "red" if is_new else glyph.colour
        corner = self._board.turned([n + 0.5 for n in mark.cells[0]])
        if mark.kind in self._boxes:
            canvas.write(corner, click.style(glyph.sign, fg=colour))
        elif look.fence:
            canvas.join(np.subtract(corner, look.fence).tolist(), np.add(corner, look.fence).tolist(), fg=colour)
        elif self._board.dots:
            canvas.join((x, y), (u, v), fg=colour, bold=is_new)
        else:
            across, up = look.wall or (u - x, v - y)
            shift = across - self._board.slant * up / 2  # as it is seen
            sign = "|" if not up else "-" if not shift else "#" if abs(shift) >= 1 else "\\/"[shift * up < 0]
            canvas.write((x + across / 2, y + up / 2), click.style(sign, fg=colour))

    def _mark_sides(self, canvas: Canvas) -> None:
        wide, high = len(self._across), len(self._up)
        for kind, axis in self._board.sides.items():
            colour = self._glyphs[kind].colour
            for y in (-1, high) if axis else ():
                canvas.join((-0.5, y), (wide - 0.5, y), fg=colour)
            for x, y in ((x, y) for x in (-0.75, wide - 0.25) for y in range(high) if not axis):
                canvas.write((x, y), click.style("|\\/"[self._board.slant], fg=colour))

    def _label(self, canvas: Canvas) -> None:
        """A column is labelled below its foot, and a row at the end that this leaves free."""
        board, cells = self._board, {cell[:2] for cell in self._cells}
        rim, ragged = bool(board.sides), bool(board.slant)
        for x, label in enumerate(self._across):
            foot = min((v for u, v in cells if u == x and ragged), default=0)
            canvas.write((x, foot - rim - (1 if ragged else 1 / canvas.rise)), _faint(label))
        for y, label in enumerate(self._up if len(board.shape) > 1 else ()):
            spanned = [u for u, v in cells if v == y and ragged] or [0]
            if not ragged or rim:
                canvas.write((-0.75 * rim, y), _faint(label), shift=-2 - width_of(label))
            else:
                canvas.write((min(spanned) - 1 if board.slant > 0 else max(spanned) + 1, y), _faint(label))


def _abreast(blocks: Sequence[list[str]], columns: int) -> list[str]:
    """As many side by side as fit."""
    rows: list[list[list[str]]] = []
    widths = {id(block): LAYER_GAP + max(map(width_of, block), default=0) for block in blocks}
    for block in blocks:
        if not rows or sum(widths[id(one)] for one in (*rows[-1], block)) > columns + LAYER_GAP:
            rows.append([])
        rows[-1].append(block)
    lines = []
    for row in rows:
        parts = zip_longest(*row, fillvalue="")
        lines += ["", *("".join(map(padded, line, (widths[id(one)] for one in row))).rstrip() for line in parts)]
    return lines[1:]


def _faint(label: str) -> str:
    return click.style(label, dim=True)


def _are_close(one: Point, other: Point) -> bool:
    return one[2:] == other[2:] and max(abs(a - b) for a, b in zip(one, other, strict=True)) == 1
