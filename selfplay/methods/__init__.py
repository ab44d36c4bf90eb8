"""Training methods. Each is an actor that plays and a learner that improves; the manager knows nothing more."""
