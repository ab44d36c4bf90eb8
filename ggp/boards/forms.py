"""How each kind of move is written from its cells, so that a click can be asked about even if it is never legal."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import product
from typing import Any

from engines.interface import Engine
from ggp.boards.clicks import Cells
from ggp.boards.drawn import DrawnBoard

MOST_EXAMINED = 5000  # moves

Part = str | dict[str, Any]  # text, or for the `cell` of that number, an `axis` or else the `words` of all cells


def move_forms(board: DrawnBoard, engine: Engine) -> list[dict[str, Any]]:
    """Each has its `name`, its number of `cells`, and the `parts` that stand between its outer parentheses."""
    vocabulary, kinds = engine.vocabulary, defaultdict(list)
    for number in range(0, len(vocabulary.moves), 1 + len(vocabulary.moves) // MOST_EXAMINED):
        move, seat = vocabulary.moves[number], vocabulary.move_roles[number]
        if move.startswith("(") and seat != engine.chance_role:
            pieces, cells = re.split(r"([\s()]+)", move[1:-1]), board.cells_named(seat, move)
            kinds[pieces[0], len(cells), *pieces[1::2]].append((pieces, cells))
    forms = (_form(board, *zip(*moves, strict=True)) for moves in kinds.values())
    return [form for form in forms if not all(isinstance(part, str) for part in form["parts"])]


def _form(board: DrawnBoard, pieces: Sequence[list[str]], cells: Sequence[Cells]) -> dict[str, Any]:
    parts: list[Part] = []
    for words in zip(*pieces, strict=True):
        fitting = _coordinates_for(words, cells, board) if len(parts) % 2 == 0 and parts else []
        usual = words[0] if len(set(words)) == 1 else f"?{len(parts) // 2}"
        # Where pieces only go straight, one column fits both cells.
        parts.append(next((part for part in fitting if part not in parts), usual))
    return {"name": parts[0], "cells": max(1, len(cells[0])), "parts": parts}


def _coordinates_for(words: Sequence[str], cells: Sequence[Cells], board: DrawnBoard) -> list[Part]:
    if not cells[0]:  # such as the column of a drop
        return [{"cell": 0, "axis": 0}] * (len(set(words)) > 1 and set(words) <= set(board.axes[0]))
    fitting: list[Part] = []
    for index, axis in product(range(len(cells[0])), range(len(cells[0][0]))):
        if all(board.axes[axis][path[index][axis]] == word for word, path in zip(words, cells, strict=True)):
            fitting.append({"cell": index, "axis": axis})
    for index in range(len(cells[0])) if not fitting and len(set(words)) > 1 else ():
        named = {(path[index], word) for word, path in zip(words, cells, strict=True)}
        if len(named) == len(dict(named)):
            fitting.append({"cell": index, "words": {",".join(map(str, cell)): word for cell, word in sorted(named)}})
    return fitting
