"""Separate nets for the policy and the value."""

from torch import Tensor

from nets.models.base import Net, Prediction


class TwinNet(Net):
    def __init__(self, policy: Net, value: Net) -> None:
        super().__init__()
        self.policy, self.value = policy, value
        self.multiplications = policy.multiplications + value.multiplications

    def forward(self, inputs: Tensor) -> Prediction:
        return self.value(inputs)._replace(logits=self.policy(inputs).logits)
