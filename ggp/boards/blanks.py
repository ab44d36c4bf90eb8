"""The kinds of fact that only say that a cell is empty."""

from collections import defaultdict
from collections.abc import Collection, Mapping

import numpy as np

from engines.vocabulary import unpack
from gdl.syntax.terms import Term, name_of
from nets.encoding.families import BLANK, arguments_of
from nets.encoding.structure import GameStructure

BLANK_WORDS = {"blank", "empty", "none", "nil", "-"}
DOUBTFUL_WORDS = {"b", "e", "free", "open", "clear"}  # blank too, unless a role owns them or they count among letters
MOST_GONE = 0.1  # of the cells, on average, that lose every fact; some rules forget the cell of a captured piece


def blank_kinds(structure: GameStructure, kinds: Mapping[Term, list[int]], owned: Collection[Term]) -> set[Term]:
    """Those that are named so; failing that, nobody's kind that fills much of a board which has roles' pieces too."""
    spots, roles = structure.fact_spots, {role.casefold() for role in structure.engine.roles}
    truth = np.concatenate([unpack(structure.engine.initial(1).rows, len(spots)), structure.truth[:256]])
    words = {kind: [word for word in arguments_of(kind) if word != BLANK] for kind in kinds}
    on_one_cell = {kind: facts for kind, facts in kinds.items() if not spots[facts[0]].offsets}
    holding = defaultdict(list)
    for fact in (fact for facts in on_one_cell.values() for fact in facts):
        holding[spots[fact].cell].append(fact)
    changing = set(np.flatnonzero(truth.any(axis=0) & ~truth.all(axis=0)).tolist())  # as a wall never is
    in_play = (list(changing.intersection(facts)) for facts in holding.values())
    covered = [truth[:, facts].any(axis=1).mean() for facts in in_play if len(facts) > 1]

    named = {
        kind for kind, said in words.items() if len(said) <= 1 and (said or [name_of(kind)])[0] in BLANK_WORDS - roles
    }
    ground = {
        kind
        for kind, facts in on_one_cell.items()
        if not words[kind] and truth[:, facts].all(axis=0).sum() == len(holding)
    }
    if np.mean(covered or 0) < 1 - MOST_GONE:
        return ground | (named - on_one_cell.keys())  # a blank cell would look like one that is gone
    names = {kind: words[kind][0] for kind in on_one_cell if len(words[kind]) == 1 and words[kind][0] not in roles}
    doubtful = {word for word in DOUBTFUL_WORDS if len(word) > 1 or "c" not in names.values()}
    named |= ground | {kind for kind, name in names.items() if name in doubtful and kind not in owned}
    if named or not owned:
        return named
    counts = {
        kind: truth[0, kinds[kind]].sum() for kind, name in names.items() if kind not in owned and not name.isdigit()
    }
    filler = max(counts, key=counts.__getitem__, default=None)
    return {filler} if filler and counts[filler] > max(1, len(holding) // 4) else set()
