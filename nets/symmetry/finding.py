"""From proposals to a verified group."""

from nets.encoding.anatomy import Anatomy
from nets.symmetry.group import LARGEST_GROUP, Symmetries, Symmetry
from nets.symmetry.proposals import propose
from nets.symmetry.trial import Trial


def no_symmetries(anatomy: Anatomy) -> Symmetries:
    return Symmetries.generated(_identity(anatomy))


def find_symmetries(anatomy: Anatomy) -> Symmetries:
    group = no_symmetries(anatomy)
    trial, refuted = None, set[int]()
    for facts, roles in propose(anatomy):
        if group.includes(facts, roles) or hash((facts.tobytes(), roles.tobytes())) in refuted:
            continue
        trial = trial or Trial(anatomy)
        if symmetry := trial.verify(facts, roles):
            larger = Symmetries.generated(_identity(anatomy), [*group.generators, symmetry])
            if len(larger) > LARGEST_GROUP:
                break
            group = larger
        else:  # nor can it be one when followed by a true symmetry
            images = zip(group.facts[:, facts], group.roles[:, roles], strict=True)
            refuted |= {hash((some_facts.tobytes(), some_roles.tobytes())) for some_facts, some_roles in images}
    return group


def _identity(anatomy: Anatomy) -> Symmetry:
    return Symmetry.identity(len(anatomy.fact_spots), len(anatomy.move_spots), len(anatomy.engine.roles))
