"""For how many corpus games a board and symmetries are found: `python benchmarks/corpus_boards.py CORPUS`."""

import argparse
import csv
import time
from collections import Counter
from pathlib import Path
from statistics import median

from engines.circuit.engine import CompiledEngine
from engines.loading import load_engine
from gdl.loading import load_rules
from nets.encoding.structure import infer_structure
from nets.survey import survey_game
from nets.symmetry.finding import find_symmetries
from nets.symmetry.opening import swap_after_opening


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder with index.tsv and the rule files")
    parser.add_argument("names", nargs="*", help="only these games")
    arguments = parser.parse_args()
    with (arguments.corpus / "index.tsv").open() as index:
        names = [row["name"] for row in csv.DictReader(index, delimiter="\t") if row["expect"] == "replay"]

    tally: Counter[str] = Counter()
    times: dict[str, float] = {}
    for name in arguments.names or names:
        rules = load_rules(arguments.corpus / f"{name}.kif")
        engine = load_engine(rules)
        if not isinstance(engine, CompiledEngine):
            continue
        survey, started = survey_game(engine), time.process_time()
        structure = infer_structure(rules, engine, survey)
        board, symmetries = structure.board, find_symmetries(structure)
        swap = swap_after_opening(structure, symmetries)
        times[name] = seconds = time.process_time() - started
        tally.update(
            {
                "compiled games": 1,
                "with a board": bool(board),
                f"{len(board.shape) if board else 0}D": bool(board),
                "of hexagons": bool(board and board.slant),
                "rearranged from the rules": bool(board and board.arranged),
                "with sides to join": bool(board and board.sides),
                "with bookkeeping": bool(structure.bookkeeping),
                "with a symmetry": len(symmetries) > 1,
                "with one that swaps roles": len(symmetries) > symmetries.keeping_seats,
                "with one that does after the opening": bool(swap),
            }
        )
        shape = "x".join(map(str, board.shape)) if board else "-"
        print(f"{name:<44}{shape:>8}{symmetries.keeping_seats:>5}{len(symmetries):>5}{seconds:>7.1f} s", flush=True)
    print(", ".join(f"{count} {what}" for what, count in tally.items() if count))
    slowest = max(times, key=times.__getitem__)
    print(f"CPU time: a median of {median(times.values()):.2f} s, and {times[slowest]:.1f} s for {slowest}")


if __name__ == "__main__":
    main()
