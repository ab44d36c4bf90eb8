"""From proposals to a verified group."""

from nets.encoding.anatomy import Anatomy
from nets.symmetry.group import LARGEST_GROUP, Symmetries, Symmetry
from nets.symmetry.proposals import propose
from nets.symmetry.trial import Trial


def no_symmetries(anatomy: Anatomy) -> Symmetries:
    return Symmetries.generated(_identity(anatomy))


def find_symmetries(anatomy: Anatomy) -> Symmetries:
    group = no_symmetries(anatomy)
    trial = None
    for facts, roles in propose(anatomy):
        if group.includes(facts, roles):
            continue
        trial = trial or Trial(anatomy)
        if symmetry := trial.verify(facts, roles):
            larger = Symmetries.generated(_identity(anatomy), [*group.generators, symmetry])
            if len(larger) > LARGEST_GROUP:
                break
            group = larger
    return group


def _identity(anatomy: Anatomy) -> Symmetry:
    return Symmetry.identity(len(anatomy.fact_spots), len(anatomy.move_spots), len(anatomy.engine.roles))
