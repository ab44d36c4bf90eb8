"""Child processes, for Prolog, self-play and `ggp player`: starting them, calling them, and finding stalls."""
