"""Training configs: their keys, and reading them from YAML."""
