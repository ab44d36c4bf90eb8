"""Starting a net from one that was trained on other rules, or on another size of board."""

import torch

from nets.models.base import Net
from nets.models.twin import TwinNet


@torch.no_grad()
def transfer_weights(source: Net, target: Net) -> list[str]:
    """Copy every weight that fits, matching inputs and moves by name. Returns what is left untrained."""
    if isinstance(target, TwinNet):
        sources = (source.policy, source.value) if isinstance(source, TwinNet) else (source, source)
        untrained = map(transfer_weights, sources, (target.policy, target.value))
        return list(dict.fromkeys(name for names in untrained for name in names))
    if isinstance(source, TwinNet):
        return [*transfer_weights(source.policy, target), "layer values"]
    given = dict(source.named_parameters())
    left = []
    for name, weights in target.named_parameters():
        old = given.get(name)
        if old is not None and name in target.labels and name in source.labels:
            axis, labels = target.labels[name]
            old_slices, new_slices = old.movedim(axis, 0), weights.movedim(axis, 0)
            if old_slices.shape[1:] == new_slices.shape[1:]:
                known = dict(zip(source.labels[name][1], old_slices, strict=True))
                for label, new in zip(labels, new_slices, strict=True):
                    if label in known:
                        new.copy_(known[label])
                    else:
                        new.mul_(name in target.kept_when_new)  # or a new input would disturb what was learned
                        left.append(label)
                continue
        if old is not None and old.shape == weights.shape:
            weights.copy_(old)
        else:
            left.append(f"layer {name.rpartition('.')[0] or name}")
    return list(dict.fromkeys(left))
