"""From proposals to a verified group."""

import contextlib
from collections.abc import Iterator
from itertools import chain, repeat

from engines.budget import StoppedError
from nets.encoding.structure import GameStructure
from nets.symmetry.group import LARGEST_GROUP, Symmetries, Symmetry
from nets.symmetry.nested import propose_nested
from nets.symmetry.proposals import propose
from nets.symmetry.verifying import SymmetryVerifier


def no_symmetries(structure: GameStructure) -> Symmetries:
    return Symmetries.generated(_identity(structure))


def find_symmetries(structure: GameStructure) -> Symmetries:
    """If the search is stopped, those found so far."""
    groups = [no_symmetries(structure)]
    with contextlib.suppress(StoppedError):
        groups.extend(_larger_groups(structure, groups[0]))
    return groups[-1]


def _larger_groups(structure: GameStructure, group: Symmetries) -> Iterator[Symmetries]:
    verifier, refuted = None, set[int]()
    for facts, roles in chain(propose(structure), zip(propose_nested(structure), repeat(group.roles[0]))):
        if group.includes(facts, roles) or hash((facts.tobytes(), roles.tobytes())) in refuted:
            continue
        verifier = verifier or SymmetryVerifier(structure)
        if symmetry := verifier.verify(facts, roles):
            larger = Symmetries.generated(_identity(structure), [*group.generators, symmetry])
            if len(larger) > LARGEST_GROUP:
                break
            yield (group := larger)
        else:  # nor can it be one when followed by a true symmetry
            images = zip(group.facts[:, facts], group.roles[:, roles], strict=True)
            refuted |= {hash((some_facts.tobytes(), some_roles.tobytes())) for some_facts, some_roles in images}


def _identity(structure: GameStructure) -> Symmetry:
    vocabulary = structure.engine.vocabulary
    return Symmetry.identity(len(vocabulary.facts), len(vocabulary.moves), len(vocabulary.roles))
