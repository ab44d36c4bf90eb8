"""Facts such as `(same_group 1 2 3 4)`, which rules keep to spare themselves a search.

They add nothing to the cells, and each is so rare that a net would use it only to recognise its training games.
"""

from gdl.syntax.parser import parse_term
from nets.encoding.structure import GameStructure
from nets.patterns.cells import find_cells
from nets.patterns.moves import named_cells

LEAST_RATIO = 8  # of their number to that of the facts of the cells that are played on
MOVES_SAMPLED = 5000


def without_bookkeeping(structure: GameStructure) -> GameStructure:
    """What a pattern net is shown: no board, and no such facts."""
    cells = find_cells(structure)
    moves = structure.engine.vocabulary.moves
    sample = [parse_term(move) for move in moves[:: 1 + len(moves) // MOVES_SAMPLED]]
    played_on = {cells[cell].kind for move in named_cells(sample, cells) for cell in move.cells}
    facts = sum(len(cell.codes) for cell in cells if cell.kind in played_on)
    wide = (family for family in structure.families if sum(len(domain) > 2 for domain in family.domains) > 2)
    large = (family for family in wide if len(family.members) > LEAST_RATIO * facts > 0)
    return structure.without_board(frozenset(fact for family in large for fact in family.members))
