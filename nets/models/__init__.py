"""Policy and value nets, built from an encoding."""
