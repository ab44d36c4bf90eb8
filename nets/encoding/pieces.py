"""Which facts on the board are whose pieces, judged by who puts them there."""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from engines.interface import NOBODY
from engines.vocabulary import unpack
from nets.encoding.structure import GameStructure

SHARE = 0.9  # of a kind's appearances that must follow one role's moves


def piece_owners(structure: GameStructure) -> NDArray[np.int64]:
    """[facts]: a role, or NOBODY. Names would not do: public games mark a cell `x` for the role `xplayer`."""
    engine, survey = structure.engine, structure.survey
    going = ~survey.expansion.over
    expansion = survey.expansion[going]
    after = engine.advance(survey.states[going], expansion.random_moves(np.random.default_rng(0)))
    appeared = unpack(after.rows, len(structure.fact_spots)) & ~structure.truth[going]
    by_role = expansion.choosing.T.astype(np.float32) @ appeared.astype(np.float32)
    kinds = defaultdict(list)
    for fact, spot in enumerate(structure.fact_spots):
        if spot.cell and fact not in structure.bookkeeping:
            kinds[spot.kind].append(fact)
    owners = np.full(len(structure.fact_spots), NOBODY)
    for facts in kinds.values():
        counts = by_role[:, facts].sum(axis=1)
        if counts.max() > SHARE * counts.sum():
            owners[facts] = counts.argmax()
    return owners
