from functools import cache

import ggp
from nets.encoding.layout import lay_out
from nets.encoding.structure import infer_structure
from nets.survey import survey_game
from nets.symmetry.finding import find_symmetries
from tests import small_games


@cache
def study(name_or_text, board="auto", axes=()):
    """The game and its encoding."""
    game = small_games.game(name_or_text) if "(role" in name_or_text else ggp.load(name_or_text)
    structure = infer_structure(game.rules, game.batched, survey_game(game.batched), board, axes)
    return game, lay_out(structure, find_symmetries(structure))
