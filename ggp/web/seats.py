"""The players on offer, and from a browser's choice among them to one that plays."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from gdl.errors import GGPError
from gdl.rulesheet import Rulesheet
from ggp.entrants import OwnPlayer, net_builder_of
from ggp.opponents import has_pretrained, opponent_among
from ggp.web.catalogue import Catalogue
from ggp.web.machines import Machine
from ggp.web.messages import SeatChoice
from ggp.web.stage import Stage
from nets.checkpoint import Checkpoint
from selfplay.players.building import BuiltIn, Entrant
from selfplay.players.pretrained import find_pretrained
from selfplay.players.specs import PlayerSpec
from selfplay.runs.finding import find_checkpoint

HUMAN = "human"


@dataclass(frozen=True)
class Kind:
    title: str
    strengths: dict[str, str] = field(default_factory=dict)  # a name -> how the page calls it
    usual: str | None = None


_NET_STRENGTHS = {
    "sims=0": "Instinct: no search",
    "sims=50": "Quick: 50 simulations",
    "sims=200": "Steady: 200 simulations",
    "sims=800": "Strong: 800 simulations",
    "seconds=5": "Deep: 5 seconds",
}
_UCT_STRENGTHS = {
    "playouts=100": "Gentle: 100 playouts",
    "playouts=1000": "Steady: 1,000 playouts",
    "seconds=1": "Strong: 1 second",
    "seconds=5": "Deep: 5 seconds",
}
KINDS = {
    HUMAN: Kind("Human"),
    "run": Kind("Your trained run", _NET_STRENGTHS, "sims=200"),
    "pretrained": Kind("Pretrained net", _NET_STRENGTHS, "sims=200"),
    "uct": Kind("Tree search (uct)", _UCT_STRENGTHS, "playouts=1000"),
    "level": Kind("Classic levels", {f"level{n}": f"Level {n}" for n in range(1, 7)}, "level3"),
    "heuristic": Kind("Heuristic", {"depth=1": "One ply ahead", "depth=2": "Two plies ahead"}, "depth=1"),
    "perfect": Kind("Perfect (small games)"),
    "random": Kind("Random"),
}

# These hold a process for each core or a table of every state, so a game's tables share one.
_COSTLY = ("level6", "perfect")


class Lineup:
    """`extra` are the players named on the command line, which are offered as they stand."""

    def __init__(
        self, catalogue: Catalogue, extra: Sequence[str] = (), device: str = "auto", net_builder: str | None = None
    ) -> None:
        self._catalogue, self._device, self._builder = catalogue, device, net_builder_of(net_builder)
        self._extra = {f"extra{n}": self._read(spec) for n, spec in enumerate(extra, start=1)}

    def offered(self, rules: Rulesheet) -> dict[str, Any]:
        runs = self._catalogue.runs(rules)
        return {
            "players": [{"id": name, **vars(kind)} for name, kind in self._kinds(rules).items()],
            "runs": [{"id": name, "generations": run.generations()} for name, run in runs.items()],
            "default": self.default(rules).model_dump(),
        }

    def default(self, rules: Rulesheet, searching: bool = False) -> SeatChoice:
        runs = self._catalogue.runs(rules)
        found = opponent_among(runs.values(), rules, self._builder is not None, searching)
        if isinstance(found, str):
            return SeatChoice(player=found)
        return SeatChoice(player="run", run=next(name for name, run in runs.items() if run is found))

    def seat(self, choice: SeatChoice, stage: Stage) -> Machine | None:
        """None for a human."""
        rules = stage.game.rules
        kinds = self._kinds(rules)
        if choice.player not in kinds:
            raise GGPError(f"There is no player '{choice.player}' for {rules.label}. There are: {', '.join(kinds)}.")
        kind = kinds[choice.player]
        strength = kind.usual if choice.strength is None else choice.strength
        if strength not in (kind.strengths or [None]):
            offer = ", ".join(kind.strengths) or "none"
            raise GGPError(f"'{strength}' is not a strength of {choice.player}. It has: {offer}.")
        if choice.player == HUMAN:
            return None
        machine = self._machine(choice, strength, stage)
        return stage.shared_players.setdefault(machine.name, machine) if machine.name in _COSTLY else machine

    def analyst(self, choices: Sequence[SeatChoice], stage: Stage) -> Machine:
        """A net that plays at the table, else the default opponent. A Q-learning table cannot search."""
        rules = stage.game.rules
        nets = [choice for choice in choices if choice.player in ("run", "pretrained")]
        choice = next((net for net in nets if self._checkpoint(net, rules).snapshot.kind != "table"), None)
        choice = choice or self.default(rules, searching=True)
        strength = "seconds=1" if choice.player == "uct" else "sims=200"
        return self._machine(choice, strength, stage)

    def _machine(self, choice: SeatChoice, strength: str | None, stage: Stage) -> Machine:
        return Machine(*self._entrant(choice, strength, stage), stage.game.rules, stage.clocked_engine, self._device)

    def _kinds(self, rules: Rulesheet) -> dict[str, Kind]:
        available = {"run": bool(self._catalogue.runs(rules)), "pretrained": has_pretrained(rules)}
        return {name: kind for name, kind in KINDS.items() if available.get(name, True)} | {
            name: Kind(entrant.name)
            for name, (entrant, checkpoint) in self._extra.items()
            if checkpoint is None or checkpoint.game["identity"] == rules.identity
        }

    def _entrant(self, choice: SeatChoice, strength: str | None, stage: Stage) -> tuple[str, Entrant]:
        if choice.player in self._extra:
            entrant = self._extra[choice.player][0]
            return entrant.name, entrant
        if choice.player in ("run", "pretrained"):
            checkpoint = self._checkpoint(choice, stage.game.rules)
            name = f"{choice.run}/{checkpoint.path.parent.name}" if choice.player == "run" else choice.player
            settings = "" if checkpoint.snapshot.kind == "table" else f":{strength}"
            return name + settings, BuiltIn(PlayerSpec.parse(f"latest{settings}"), checkpoint.snapshot, self._builder)
        if choice.player == "uct" and stage.game.engine == "prolog" and "playouts" in str(strength):
            strength = "seconds=1"  # there, a count of playouts could take hours
        text = strength if choice.player == "level" else ":".join(filter(None, [choice.player, strength]))
        return str(text), BuiltIn(PlayerSpec.parse(str(text)))

    def _checkpoint(self, choice: SeatChoice, rules: Rulesheet) -> Checkpoint:
        if choice.player == "pretrained":
            return find_pretrained(rules)
        runs = self._catalogue.runs(rules)
        if choice.run not in runs:
            raise GGPError(f"This server has no run '{choice.run}' of {rules.label}. It has: {', '.join(runs)}.")
        run = runs[choice.run]
        if choice.generation not in ("latest", "best", *(f"gen{number}" for number in run.generations())):
            raise GGPError(f"{choice.run} has no generation '{choice.generation}'.")
        return find_checkpoint(choice.generation, run)

    def _read(self, text: str) -> tuple[Entrant, Checkpoint | None]:
        if own := OwnPlayer.named(text):
            own.check()
            return own, None
        spec = PlayerSpec.parse(text)
        if spec.kind != "net":
            return BuiltIn(spec, None, self._builder), None
        home = next(iter(self._catalogue.runs().values()), None)
        if spec.needs_run and home is None:
            raise GGPError(f"There is no run to take {spec.name} from. Name one with --run.")
        checkpoint = find_checkpoint(spec.name, home)
        return BuiltIn(spec, checkpoint.snapshot, self._builder), checkpoint
