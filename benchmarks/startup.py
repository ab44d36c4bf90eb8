"""Seconds that a command takes once the caches are warm: `python benchmarks/startup.py`."""

import argparse
import resource
import statistics
import subprocess
import sys
import time

COMMANDS = "--help", "perft breakthrough 3"


def time_command(command: str) -> tuple[float, float]:
    """By the clock, and in processor time."""
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run([sys.executable, "-m", "ggp", *command.split()], check=True, stdout=subprocess.DEVNULL)
    elapsed, after = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    return elapsed, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5, help="the median of so many is shown")
    runs = parser.parse_args().runs
    print("| Command | Seconds | Of processor time |\n|---|--:|--:|")
    for command in COMMANDS:
        time_command(command)  # fills the caches
        elapsed, used = map(statistics.median, zip(*(time_command(command) for _ in range(runs)), strict=True))
        print(f"| `ggp {command}` | {elapsed:.2f} | {used:.2f} |", flush=True)


if __name__ == "__main__":
    main()
