"""From proposals to a verified group."""

from itertools import chain, repeat

from nets.encoding.structure import GameStructure
from nets.symmetry.group import LARGEST_GROUP, Symmetries, Symmetry
from nets.symmetry.nested import propose_nested
from nets.symmetry.proposals import propose
from nets.symmetry.verifying import SymmetryVerifier


def no_symmetries(structure: GameStructure) -> Symmetries:
    return Symmetries.generated(_identity(structure))


def find_symmetries(structure: GameStructure) -> Symmetries:
    group = no_symmetries(structure)
    verifier, refuted = None, set[int]()
    for facts, roles in chain(propose(structure), zip(propose_nested(structure), repeat(group.roles[0]))):
        if group.includes(facts, roles) or hash((facts.tobytes(), roles.tobytes())) in refuted:
            continue
        verifier = verifier or SymmetryVerifier(structure)
        if symmetry := verifier.verify(facts, roles):
            larger = Symmetries.generated(_identity(structure), [*group.generators, symmetry])
            if len(larger) > LARGEST_GROUP:
                break
            group = larger
        else:  # nor can it be one when followed by a true symmetry
            images = zip(group.facts[:, facts], group.roles[:, roles], strict=True)
            refuted |= {hash((some_facts.tobytes(), some_roles.tobytes())) for some_facts, some_roles in images}
    return group


def _identity(structure: GameStructure) -> Symmetry:
    return Symmetry.identity(len(structure.fact_spots), len(structure.move_spots), len(structure.engine.roles))
