"""For how many corpus games a board and symmetries are found: `python benchmarks/corpus_boards.py CORPUS`."""

import argparse
import csv
import time
from collections import Counter
from pathlib import Path

from engines.circuit.engine import CompiledEngine
from engines.loading import load_engine
from gdl.loading import load_rules
from nets.encoding.layout import lay_out
from nets.encoding.structure import infer_structure
from nets.survey import survey_game
from nets.symmetry.finding import find_symmetries


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder with index.tsv and the rule files")
    parser.add_argument("names", nargs="*", help="only these games")
    arguments = parser.parse_args()
    with (arguments.corpus / "index.tsv").open() as index:
        names = [row["name"] for row in csv.DictReader(index, delimiter="\t") if row["expect"] == "replay"]

    tally: Counter[str] = Counter()
    for name in arguments.names or names:
        rules = load_rules(arguments.corpus / f"{name}.kif")
        engine = load_engine(rules)
        if not isinstance(engine, CompiledEngine):
            continue
        started = time.process_time()
        structure = infer_structure(rules, engine, survey_game(engine))
        encoding = lay_out(structure, symmetries := find_symmetries(structure))
        tally.update(
            {
                "compiled games": 1,
                "with a board": bool(encoding.shape),
                f"{len(encoding.shape)}D": bool(encoding.shape),
                "with a symmetry": len(symmetries) > 1,
                "with one that swaps roles": len(symmetries) > symmetries.keeping_seats,
            }
        )
        shape, seconds = "x".join(map(str, encoding.shape)) or "-", time.process_time() - started
        print(f"{name:<44}{shape:>8}{symmetries.keeping_seats:>5}{len(symmetries):>5}{seconds:>7.1f} s", flush=True)
    print(", ".join(f"{count} {what}" for what, count in tally.items() if count))


if __name__ == "__main__":
    main()
