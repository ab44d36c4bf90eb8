"""Small games on boards of many shapes."""

from itertools import pairwise

TURNS = """
(role red) (role blue) (other red blue) (other blue red) (init (control red))
(<= (legal ?r noop) (other ?r ?o) (true (control ?o)))
(<= (next (control ?o)) (true (control ?r)) (other ?r ?o))
"""
FOUR = "(succ 1 2) (succ 2 3) (succ 3 4) (index 1) (index 2) (index 3) (index 4)"
STONES = f"""{TURNS} {FOUR}
(<= (taken ?row ?column) (true (cell ?row ?column ?r)))
(<= (legal ?r (place ?row ?column)) (true (control ?r)) (index ?row) (index ?column) (not (taken ?row ?column)))
(<= (next (cell ?row ?column ?r)) (does ?r (place ?row ?column)))
(<= (next (cell ?row ?column ?r)) (true (cell ?row ?column ?r)) (not (does blue swap)))
(<= terminal (wins ?r))
(<= (goal ?r 100) (wins ?r))
(<= (goal ?r 0) (role ?r) (not (wins ?r)))
"""

# It has no relation for adjacency.
HEX = f"""{STONES}
(<= blue_has_played (true (cell ?row ?column blue)))
(<= (legal blue swap) (true (control blue)) (not blue_has_played))
(<= (next (cell ?column ?row blue)) (true (cell ?row ?column red)) (does blue swap))
(<= (linked 1 ?y red) (true (cell 1 ?y red)))
(<= (linked ?x 1 blue) (true (cell ?x 1 blue)))
(<= (linked ?x ?y ?r) (true (cell ?x ?y ?r)) (or (succ ?x ?u) (succ ?u ?x)) (linked ?u ?y ?r))
(<= (linked ?x ?y ?r) (true (cell ?x ?y ?r)) (or (succ ?y ?v) (succ ?v ?y)) (linked ?x ?v ?r))
(<= (linked ?x ?y ?r) (true (cell ?x ?y ?r)) (succ ?x ?u) (succ ?v ?y) (linked ?u ?v ?r))
(<= (linked ?x ?y ?r) (true (cell ?x ?y ?r)) (succ ?u ?x) (succ ?y ?v) (linked ?u ?v ?r))
(<= (wins red) (linked 4 ?y red))
(<= (wins blue) (linked ?x 4 blue))
"""

# Each stone is also labelled with the ply that placed it.
LABELLED = f"""{STONES} (init (ply 1)) {" ".join(f"(later {n} {n + 1})" for n in range(1, 17))}
(<= (next (ply ?m)) (true (ply ?n)) (later ?n ?m))
(<= (next (label ?n ?x ?y)) (does ?r (place ?x ?y)) (true (ply ?n)))
(<= (next (label ?n ?x ?y)) (true (label ?n ?x ?y)))
(<= (next (labeller ?n ?r)) (true (ply ?n)) (true (control ?r)))
(<= (next (labeller ?n ?r)) (true (labeller ?n ?r)))
(<= (wins ?r) (true (ply 17)) (true (label ?n 1 1)) (true (labeller ?n ?r)))
"""

WALLED = f"""{STONES} (<= (wins ?r) (true (cell 4 4 ?r)))
(init (wall 1 1 h)) (init (wall 3 2 v)) (<= (next (wall ?x ?y ?way)) (true (wall ?x ?y ?way)))
""".replace("?row", "?x").replace("?column", "?y")

# A player moves one seed on from one of its three pits. The fourth is its store.
PITS = f"""{TURNS} {FOUR} (init (ply 0)) {" ".join(f"(more {n} {n + 1})" for n in range(20))}
(<= (init (pit ?r ?i 9)) (role ?r) (index ?i))
(<= (legal ?r (sow ?i)) (true (control ?r)) (succ ?i ?j))
(<= (next (pit ?r ?i ?m)) (does ?r (sow ?i)) (true (pit ?r ?i ?n)) (more ?m ?n))
(<= (next (pit ?r ?j ?m)) (does ?r (sow ?i)) (succ ?i ?j) (true (pit ?r ?j ?n)) (more ?n ?m))
(<= (touched ?r ?i) (does ?r (sow ?i)))
(<= (touched ?r ?j) (does ?r (sow ?i)) (succ ?i ?j))
(<= (next (pit ?r ?i ?n)) (true (pit ?r ?i ?n)) (not (touched ?r ?i)))
(<= (next (ply ?m)) (true (ply ?n)) (more ?n ?m))
(<= terminal (true (ply 12)))
(<= (goal ?r 50) (role ?r))
"""

# One move is made: a step along the row, castling, or a drop.
CASTLING = f"""(role white) {FOUR} (init (cell 1 1 king)) (init (cell 4 1 rook)) (init (cell 4 2 bishop))
(legal white (move 1 1 2 1)) (legal white (move 4 1 3 1)) (legal white (move 4 1 2 1)) (legal white castle)
(<= (init (cell ?x ?y pawn)) (index ?x) (succ ?v ?y) (succ ?w ?v))
(legal white (drop 1)) (legal white (drop 2))
(<= (next (cell ?x 2 pawn)) (does white (drop ?x)))
(<= (next (cell ?u ?v ?p)) (does white (move ?x ?y ?u ?v)) (true (cell ?x ?y ?p)))
(<= (next (cell 3 1 king)) (does white castle))
(<= (next (cell 2 1 rook)) (does white castle))
(<= (left ?x ?y) (does white (move ?x ?y ?u ?v)))
(<= (left ?x 1) (does white castle) (index ?x))
(<= (next (cell ?x ?y ?p)) (true (cell ?x ?y ?p)) (not (left ?x ?y)))
(next moved) (<= terminal (true moved)) (goal white 100)
"""


def on_graph(*paths: str) -> str:
    """Stones are placed on the cells of these paths, until two of one colour are neighbours."""
    edges = [edge for path in paths for edge in pairwise(path.split())]
    cells = dict.fromkeys(cell for edge in edges for cell in edge)
    return f"""{TURNS}
    {" ".join(f"(init (cell {cell} empty))" for cell in cells)} {" ".join(f"(edge {a} {b})" for a, b in edges)}
    (<= (legal ?r (place ?c)) (true (control ?r)) (true (cell ?c empty)))
    (<= (filled ?c) (does ?r (place ?c)))
    (<= (next (cell ?c ?r)) (does ?r (place ?c)))
    (<= (next (cell ?c ?held)) (true (cell ?c ?held)) (not (filled ?c)))
    (<= (pair ?r) (role ?r) (edge ?a ?b) (true (cell ?a ?r)) (true (cell ?b ?r)))
    (<= terminal (pair ?r))
    (<= (goal ?r 0) (pair ?r))
    (<= (goal ?r 100) (role ?r) (not (pair ?r)))
    """


MORRIS = on_graph("oa ob oc od oe of og oh oa", "ia ib ic id ie if ig ih ia", "oa ia", "oc ic", "oe ie", "og ig")
