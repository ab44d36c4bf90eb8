"""Nets and games in other tools' forms: ONNX and PettingZoo."""
