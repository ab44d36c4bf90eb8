"""The HTTP protocol of general game playing: `ggp player` answers it, and `ggp match` speaks it to other players."""
