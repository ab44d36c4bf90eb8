"""Running an exported net with only onnxruntime and numpy. ggp supplies the position here, but any referee could.

ggp export gen25 --onnx net.onnx
python exported_net.py net.onnx breakthrough
"""

import json
import sys

import numpy as np
import onnxruntime


class ExportedNet:
    def __init__(self, path: str) -> None:
        self.session = onnxruntime.InferenceSession(path)
        self.description = json.loads(self.session.get_modelmeta().custom_metadata_map["ggp"])

    def evaluate(
        self, facts: set[str], legal: dict[str, list[str]], score: list[float] | None
    ) -> tuple[dict[str, dict[str, float]], list[float]]:
        """Each role's policy over its legal moves, and each role's value. Facts and moves are KIF in lower case."""
        moves = self.description["moves"]
        rows = {
            "facts": [fact in facts for fact in self.description["facts"]],
            "legal": [move in legal[role] for role, move in moves],
            "score": score,
        }
        inputs = {name: np.array([rows[name]], np.float32) for name in self.description["inputs"]}
        policy, values = self.session.run(["policy", "values"], inputs)
        by_role: dict[str, dict[str, float]] = {role: {} for role in legal}
        for index in np.flatnonzero(rows["legal"]):
            role, move = moves[index]
            by_role[role][move] = float(policy[0, index])
        return by_role, values[0].tolist()


if __name__ == "__main__":
    import ggp

    state = ggp.load(sys.argv[2]).initial
    legal = {role: [move.lower() for move in state.legal(role)] for role in state.game.roles}
    policies, values = ExportedNet(sys.argv[1]).evaluate({fact.lower() for fact in state.facts}, legal, state.score)
    for (role, policy), value in zip(policies.items(), values, strict=True):
        print(f"{role} plays {max(policy, key=policy.get)}, and expects a goal of {100 * value:.0f}.")
