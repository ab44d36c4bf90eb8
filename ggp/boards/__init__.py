"""A game's board as people see it. The terminal and the page both draw this, and it is found without torch."""

from ggp.boards.drawn import DrawnBoard, Mark, board_of, is_hidden
from ggp.boards.words import words_in

__all__ = ["DrawnBoard", "Mark", "board_of", "is_hidden", "words_in"]
