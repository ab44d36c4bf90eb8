"""The players on offer, and from a browser's choice among them to one that plays."""

import contextlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, cast

from gdl.errors import GGPError
from gdl.rulesheet import Rulesheet
from ggp.games import Game
from ggp.opponents import analyst_among, for_a_person, has_pretrained, helpful_net
from ggp.own_players import OwnRecipe
from ggp.resolving import read_player, resolve_player
from ggp.web.catalogue import Catalogue
from ggp.web.game_view import GameView
from ggp.web.messages import SeatChoice
from ggp.web.thinking import BackgroundSession, LazyPlayer
from selfplay.players.recipes import BuiltInRecipe, PlayerRecipe

HUMAN = "human"


@dataclass(frozen=True)
class Offer:
    title: str
    strengths: dict[str, str] = field(default_factory=dict)  # a name -> how the page calls it
    usual: str | None = None


_NET_STRENGTHS = {
    "sims=0": "Lowest strength",
    "sims=50": "Low strength",
    "sims=200": "Medium strength",
    "sims=800": "High strength",
    "seconds=5": "Thinking time 5 s",
}
_UCT_STRENGTHS = {
    "playouts=100": "Low strength",
    "playouts=1000": "Medium strength",
    "seconds=1": "Thinking time 1 s",
    "seconds=5": "Thinking time 5 s",
}
_AUTO_STRENGTHS = {f"seconds={seconds}": f"Thinking time {seconds} s" for seconds in (0.1, 1, 5)}
KINDS = {
    HUMAN: Offer("Human"),
    "auto": Offer("Best available (auto)", _AUTO_STRENGTHS, "seconds=1"),
    "run": Offer("Your trained run", _NET_STRENGTHS, "sims=200"),
    "pretrained": Offer("Pretrained net", _NET_STRENGTHS, "sims=200"),
    "uct": Offer("Tree search (uct)", _UCT_STRENGTHS, "playouts=1000"),
    "level": Offer("Classic levels", {f"level{n}": f"Level {n}" for n in range(1, 7)}, "level3"),
    "heuristic": Offer("Heuristic", {"depth=1": "One ply ahead", "depth=2": "Two plies ahead"}, "depth=1"),
    "perfect": Offer("Perfect solver"),
    "random": Offer("Random"),
}

# These hold a process for each core or a table of every state, so all open games of the same rules share one.
_COSTLY = ("level6", "perfect")
# These cannot play every game, and find that out only by trying.
_LIMITED = ("heuristic", "perfect")
# These look ahead from the state, which a hidden game does not give them.
_NEED_THE_STATE = ("level", "heuristic", *KINDS["level"].strengths)
_NETS = ("run", "pretrained")


def title_of(player: str) -> str:
    """A player's name in the page's words. What the page has no words for stays as it was written."""
    name, _, setting = player.partition(":")
    known = {written: words for kind in KINDS.values() for written, words in kind.strengths.items()}
    strength = known.get(setting) or re.sub(r"^seconds=([\d.]+)$", r"Thinking time \1 s", setting)
    if setting and strength == setting:
        return player
    title = KINDS[name].title if name in KINDS else known.get(name, name)
    return f"{title}, {strength.lower()}" if strength else title


class PlayerMenu:
    """`extra` are the players named on the command line, which are offered as they stand."""

    def __init__(
        self, catalogue: Catalogue, extra: Sequence[str] = (), device: str = "auto", net_builder: str | None = None
    ) -> None:
        self._catalogue, self._device, self._builder = catalogue, device, net_builder
        self._extra = {f"extra{n}": self._read(spec) for n, spec in enumerate(extra, start=1)}

    def offered(self, rules: Rulesheet, hidden: bool) -> dict[str, Any]:
        runs = self._catalogue.runs(rules)
        return {
            "players": [{"id": name, **vars(kind)} for name, kind in self._kinds(rules, hidden).items()],
            "runs": [{"id": name, "generations": run.generations()} for name, run in runs.items()],
            "default": self.default(rules).model_dump(),
        }

    def default(self, rules: Rulesheet) -> SeatChoice:
        """A run that the user named, or else `auto`."""
        if self._catalogue.has_given_runs and (named := self._usual_analyst(rules)).run:
            return named
        return SeatChoice(player="auto")

    def _usual_analyst(self, rules: Rulesheet) -> SeatChoice:
        runs = self._catalogue.runs(rules)
        found = analyst_among(runs.values(), rules, self._builder is not None)
        if isinstance(found, str):
            return SeatChoice(player=found)
        return SeatChoice(player="run", run=next(name for name, run in runs.items() if run is found))

    def seat(self, choice: SeatChoice, game_view: GameView, from_start: bool) -> BackgroundSession | None:
        """None for a human. A player that cannot play the game `from_start` is refused; it may still play an ending."""
        rules, hidden = game_view.game.rules, game_view.game.hidden
        kinds = self._kinds(rules, hidden)
        if hidden and choice.player in _NEED_THE_STATE:
            raise GGPError(f"{choice.player} looks ahead from the state, and {rules.label} hides that. Try `uct`.")
        if choice.player not in kinds:
            raise GGPError(f"There is no player '{choice.player}' for {rules.label}. There are: {', '.join(kinds)}.")
        kind = kinds[choice.player]
        strength = kind.usual if choice.strength is None else choice.strength
        if strength not in (kind.strengths or [None]):
            offer = ", ".join(kind.strengths) or "none"
            raise GGPError(f"'{strength}' is not a strength of {choice.player}. It has: {offer}.")
        if choice.player == HUMAN:
            return None
        player = LazyPlayer(self._recipe(choice, strength, game_view.game), game_view.game, self._device)
        name = player.recipe.name
        if name in _COSTLY:
            player = game_view.shared_players.setdefault(name, player)
        if from_start and name.partition(":")[0] in _LIMITED:
            player.try_first_move()
        elif hidden:  # once the game is under way, its errors are not shown
            player.open()
        return BackgroundSession(player)

    def analyst(self, choices: Sequence[SeatChoice], game: Game) -> LazyPlayer:
        """A net that plays in this game, else another of these rules, else `uct`. A Q-learning table cannot search."""
        nets = [choice for choice in choices if choice.player in _NETS]
        net_strength = None if game.hidden else "sims=200"
        recipes = (
            self._recipe(choice, "seconds=1" if choice.player == "uct" else net_strength, game)
            for choice in [*nets, self._usual_analyst(game.rules)]
        )
        return LazyPlayer(next(recipe for recipe in recipes if recipe.searches), game, self._device)

    def _kinds(self, rules: Rulesheet, hidden: bool) -> dict[str, Offer]:
        available = {"run": bool(self._catalogue.runs(rules)), "pretrained": has_pretrained(rules)}
        kinds = {name: kind for name, kind in KINDS.items() if available.get(name, True)}
        extra = {name: recipe for name in self._extra if (recipe := self._extra_recipe(name, rules))}
        if hidden:  # where a net does not search either
            kinds = {
                name: Offer(kind.title) if name in _NETS else kind
                for name, kind in kinds.items()
                if name not in _NEED_THE_STATE
            }
            extra = {
                name: recipe
                for name, recipe in extra.items()
                if not (isinstance(recipe, BuiltInRecipe) and recipe.spec.kind in _NEED_THE_STATE)
            }
        return kinds | {name: Offer(recipe.name) for name, recipe in extra.items()}

    def _extra_recipe(self, name: str, rules: Rulesheet) -> PlayerRecipe | None:
        """None if it was trained on other rules."""
        with contextlib.suppress(GGPError):
            recipe = self._extra[name]
            if isinstance(recipe, str):
                return resolve_player(recipe, rules, None, self._builder)
            if recipe.checkpoint:
                recipe.checkpoint.require_rules(rules)
            return recipe
        return None

    def _recipe(self, choice: SeatChoice, strength: str | None, game: Game) -> PlayerRecipe:
        if choice.player in self._extra and (extra := self._extra_recipe(choice.player, game.rules)):
            return extra
        setting = f":{strength}" if strength else ""
        if choice.player == "auto":
            net = helpful_net(self._catalogue.runs(game.rules).values(), game.rules, self._builder is not None)
            return replace(
                cast(BuiltInRecipe, resolve_player(f"auto{setting}", None, None, self._builder)), helping=net
            )
        if choice.player != "run":
            text = str(strength) if choice.player == "level" else choice.player + setting
            counted = game.engine == "prolog" and "playouts" in text
            return resolve_player(for_a_person("uct", game) if counted else text, game.rules, None, self._builder)
        runs = self._catalogue.runs(game.rules)
        if choice.run not in runs:
            raise GGPError(f"This server has no run '{choice.run}' of {game.name}. It has: {', '.join(runs)}.")
        run = runs[choice.run]
        if choice.generation not in ("latest", "best", *(f"gen{number}" for number in run.generations())):
            raise GGPError(f"{choice.run} has no generation '{choice.generation}'.")
        recipe = resolve_player(choice.generation + setting, game.rules, run, self._builder)
        assert recipe.checkpoint
        return replace(recipe, name=f"{choice.run}/{recipe.checkpoint.path.parent.name}{setting * recipe.searches}")

    def _read(self, text: str) -> PlayerRecipe | str:
        """`pretrained` and `auto` stay names, as each game has its own net."""
        read, home = read_player(text), next(iter(self._catalogue.runs().values()), None)
        if isinstance(read, OwnRecipe):
            read.check()
        elif read.kind in ("pretrained", "auto"):
            return text
        return resolve_player(text, None, home, self._builder)
