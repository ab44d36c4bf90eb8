"""Games small enough to know the answers to, and an independent solver for them."""

from functools import cache
from pathlib import Path

from gdl.loading import rules_from_text
from ggp.authoring.template import TEMPLATE
from ggp.games import game_of

TIC_TAC_TOE = TEMPLATE.read_text()

_SUCCESSORS = " ".join(f"(succ {n} {n + 1})" for n in range(30))

# Take one to three counters; whoever takes the last wins. Leaving a multiple of four wins.
NIM = f"""
(role ann) (role bob) {_SUCCESSORS}
(init (pile 10)) (init (control ann))
(<= (less 1 ?b ?a) (succ ?a ?b))
(<= (less 2 ?c ?a) (succ ?a ?b) (succ ?b ?c))
(<= (less 3 ?d ?a) (succ ?a ?b) (succ ?b ?c) (succ ?c ?d))
(<= (legal ?r (take ?k)) (true (control ?r)) (true (pile ?n)) (less ?k ?n ?m))
(<= (legal ?r noop) (role ?r) (not (true (control ?r))))
(<= (next (pile ?m)) (does ?r (take ?k)) (true (pile ?n)) (less ?k ?n ?m))
(<= (next (control ?r)) (role ?r) (not (true (control ?r))))
(<= terminal (true (pile 0)))
(<= (goal ?r 0) (true (control ?r)))
(<= (goal ?r 100) (role ?r) (not (true (control ?r))))
"""

# Both show a hand at once. Bob's `well` beats everything.
HANDS = """
(role ann) (role bob)
(beats rock scissors) (beats scissors paper) (beats paper rock)
(<= (beats well ?h) (hand ?h))
(hand rock) (hand paper) (hand scissors)
(<= (legal ?r ?h) (role ?r) (hand ?h))
(<= (next (showed ?r ?h)) (does ?r ?h))
(<= terminal (true (showed ?r ?h)))
(<= (wins ?r) (true (showed ?r ?h)) (true (showed ?s ?g)) (beats ?h ?g))
(<= decided (wins ?r))
(<= (goal ?r 100) (wins ?r))
(<= (goal ?r 0) (role ?r) decided (not (wins ?r)))
(<= (goal ?r 50) (role ?r) (not decided))
"""
HANDS_WITH_WELL = HANDS + "(legal bob well)"

# A puzzle: press four buttons, in the one right order.
LOCK = f"""
(role thief) {_SUCCESSORS}
(init (step 0))
(code 0 b) (code 1 a) (code 2 c) (code 3 a)
(legal thief (press a)) (legal thief (press b)) (legal thief (press c))
(<= (next (step ?n)) (true (step ?m)) (succ ?m ?n) (code ?m ?k))
(<= (next jammed) (true (step ?n)) (code ?n ?k) (not (does thief (press ?k))))
(<= (next jammed) (true jammed))
(<= terminal (true (step 4)))
(<= (goal thief 0) (true jammed))
(<= (goal thief 100) (not (true jammed)))
"""

# Three roles, and goals with no fixed sum: ann picks who decides, and that role picks the prizes.
COUNCIL = """
(role ann) (role bob) (role cat)
(init (control ann))
(prizes bob left 90 10 0) (prizes bob right 20 80 0) (prizes cat left 60 0 70) (prizes cat right 100 100 30)
(<= (legal ann (ask ?r)) (true (control ann)) (role ?r) (distinct ?r ann))
(<= (legal ?r (pick ?side)) (true (control ?r)) (prizes ?r ?side ?a ?b ?c))
(<= (legal ?r noop) (role ?r) (not (true (control ?r))))
(<= (next (control ?r)) (does ann (ask ?r)))
(<= (next (picked ?r ?side)) (does ?r (pick ?side)))
(<= terminal (true (picked ?r ?side)))
(<= (goal ann ?a) (true (picked ?r ?s)) (prizes ?r ?s ?a ?b ?c))
(<= (goal bob ?b) (true (picked ?r ?s)) (prizes ?r ?s ?a ?b ?c))
(<= (goal cat ?c) (true (picked ?r ?s)) (prizes ?r ?s ?a ?b ?c))
"""

# Both win if they name the same number, and that is the highest.
TEAM = """
(role ann) (role bob) (number 1) (number 2) (number 3)
(init (control ann))
(<= (legal ?r (say ?n)) (true (control ?r)) (number ?n))
(<= (legal ?r noop) (role ?r) (not (true (control ?r))))
(<= (next (control bob)) (true (control ann)))
(<= (next (said ?r ?n)) (or (does ?r (say ?n)) (true (said ?r ?n))))
(<= terminal (true (said bob ?n)))
(<= agreed (true (said ann 3)) (true (said bob 3)))
(<= (goal ?r 100) (role ?r) agreed)
(<= (goal ?r 0) (role ?r) (not agreed))
"""

# Never ends.
PING_PONG = """
(role ann) (role bob)
(<= (legal ?r ?m) (role ?r) (move ?m))
(move ping) (move pong)
(<= (next (last ?m)) (does ann ?m))
(<= terminal (true (last smash)))
(<= (goal ?r 100) (role ?r))
"""


@cache
def game(text, engine="compiled", **options):
    return game_of(rules_from_text(text, options=options), engine)


def mover(state):
    return max(state.game.roles, key=lambda role: len(state.legal(role)) + (state.legal(role) != ("noop",)))


@cache
def best_goals(state):
    """The goals when each role, in turn, plays for its own."""
    if state.terminal:
        return state.goals
    role = mover(state)
    results = (best_goals(state.play(move)) for move in state.legal(role))
    return max(results, key=lambda goals: goals[state.game.roles.index(role)])


def is_best(state, move):
    seat = state.game.roles.index(mover(state))
    return best_goals(state.play(move))[seat] == best_goals(state)[seat]


def random_state(start, plies, rng):
    """One that is not over."""
    while True:
        state = start
        for _ in range(plies):
            if not state.terminal:
                state = state.play([rng.choice(state.legal(role)) for role in state.game.roles])
        if not state.terminal:
            return state


GAMBLE, SECRET_COIN, KUHN = (
    (Path(__file__).parent / "rules" / f"{name}.gdl").read_text() for name in ("gamble", "secret_coin", "kuhn_poker")
)
