"""Default training on games with dice and cards: `python benchmarks/chance.py STEP...`.

pig         trains Pig, and plays it against `perfect`
poker       trains Kuhn and Leduc poker, and has OpenSpiel work out their exploitability too (the `bench` extra)
backgammon  trains the --corpus's backgammon, and plays `uct` with the same time for each move
hidden      trains each hidden game of the --corpus that compiles, and plays `random` in each seat

Runs are kept in --runs, and one that exists is not trained further.
"""

import argparse
import itertools
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import ggp
from nets.inference.device import torch_threads

KUHN = Path(__file__).parents[1] / "tests" / "rules" / "kuhn_poker.gdl"


def trained(game: str | Path, minutes: float, arguments: argparse.Namespace) -> str:
    run = arguments.runs / Path(game).stem
    if not run.exists():
        ggp.train(game, run=run, minutes=arguments.minutes or minutes, workers=arguments.workers, seed=0)
    return str(run)


def scored(report: ggp.MatchReport) -> str:
    low, high = report.interval or (0, 1)
    return f"{report.score:.1%} ({low:.1%} to {high:.1%}) in {report.games:,} games"


def pig(arguments: argparse.Namespace) -> Iterator[str]:
    run = trained("pig", 3, arguments)
    yield f"pig: {scored(ggp.match(f'{run}:sims={arguments.sims}', 'perfect', games=20_000, seed=0))}"


def backgammon(arguments: argparse.Namespace) -> Iterator[str]:
    run = trained(arguments.corpus / "backgammon.kif", 20, arguments)
    with torch_threads(1):
        report = ggp.match(f"{run}:seconds=0.05", "uct:seconds=0.05", games=arguments.games or 100, seed=0)
    yield f"backgammon: {scored(report)}"


def hidden(arguments: argparse.Namespace) -> Iterator[str]:
    for rules in sorted(arguments.corpus.glob("*.kif")):
        if arguments.only and rules.stem not in arguments.only:
            continue
        if (game := ggp.load(rules)).hidden and game.engine == "compiled":
            others, games = ["random"] * (len(game.players) - 1), arguments.games or 1000
            cells = []
            for player in trained(rules, 3, arguments), "random":
                report = ggp.match(player, *others, game=game, games=games, seed=0)
                cells.append("{:.1f} ({:.1f} to {:.1f})".format(report.goals[0], *report.goal_intervals[0]))
            yield f"| `{rules.stem}` | {' | '.join(cells)} |"


def poker(arguments: argparse.Namespace) -> Iterator[str]:
    for rules, minutes, points_a_chip in (KUHN, 2, 25), ("leduc_poker", 10, 3):
        run, game = trained(rules, minutes, arguments), ggp.load(rules)
        ours = json.loads(Path(run, "metrics.jsonl").read_text().splitlines()[-1])["exploitability"]
        theirs = openspiel_exploitability(game, ggp.player(run, game))
        yield f"{game.name}: exploitable by {ours / points_a_chip:.4f} chips; OpenSpiel finds {theirs:.4f}"


def openspiel_exploitability(game: ggp.Game, player: ggp.Player) -> float:
    import pyspiel
    from open_spiel.python.algorithms.exploitability import exploitability
    from open_spiel.python.policy import TabularPolicy

    theirs = pyspiel.load_game(game.name)
    policy = TabularPolicy(theirs)
    for state, shares in zip(policy.states, policy.action_probability_array, strict=True):
        view = view_of(state, game)
        ours = player.analyse(view).policy[view.role] if len(view.legal) > 1 else {view.legal[0]: 1}
        for action in state.legal_actions():
            shares[action] = ours[our_move(state, action, view.legal)]
    return float(exploitability(theirs, policy))


def our_move(state: Any, action: int, legal: tuple[str, ...]) -> str:
    meanings = {"Pass": "check fold", "Bet": "bet call", "Call": "check call", "Raise": "raise", "Fold": "fold"}
    return next(move for move in meanings[state.action_to_string(action)].split() if move in legal)


def view_of(theirs: Any, game: ggp.Game) -> ggp.View:
    """Replays OpenSpiel's history in our rules. Both number the cards in the order of their ranks."""
    seat, replayed, state = theirs.current_player(), theirs.get_game().new_initial_state(), game.initial
    view, actions = game.view(game.players[seat]), theirs.history()
    deals = [move.strip("()").split()[1:] for move in state.legal("random")]
    cards = sorted(set(itertools.chain(*deals)), key=lambda card: ("123jqk".index(card[0]), card))
    for number, action in enumerate(actions):
        if not replayed.is_chance_node():
            move = our_move(replayed, action, state.legal(game.players[replayed.current_player()]))
        else:
            move = f"(reveal {cards[action]})" if number > 1 else f"(deal {cards[actions[0]]} {cards[actions[1]]})"
        if number:
            view = view.after(move if replayed.current_player() == seat else "noop", state.sees(move)[seat])
            state = state.play(move)
        replayed.apply_action(action)
    return view


def main() -> None:
    steps = {step.__name__: step for step in (pig, poker, backgammon, hidden)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("steps", nargs="+", choices=steps)
    parser.add_argument("--corpus", type=Path, default=Path(), help="a folder of public GDL-II games")
    parser.add_argument("--only", nargs="+", metavar="GAME", help="for `hidden`")
    parser.add_argument("--minutes", type=float, help="by default 3; but 2 for Kuhn, 10 for Leduc, 20 for backgammon")
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--games", type=int, help="for `backgammon` and `hidden`")
    parser.add_argument("--sims", type=int, default=0, help="for `pig`")
    parser.add_argument("--runs", type=Path, default=Path("runs/chance"))
    arguments = parser.parse_args()
    for step in arguments.steps:
        for line in steps[step](arguments):
            print(line, flush=True)


if __name__ == "__main__":
    main()
