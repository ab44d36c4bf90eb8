"""Trains one run for each step that changes the disk, and kills it at that step. Its arguments are JSON."""

import itertools
import json
import os
import signal
import sys

import ggp


def die_at(step):
    steps = itertools.count()

    def deadly(action):
        def act(target, *arguments, **options):
            if action is os_fsync and not os.path.isfile(target):  # noqa: PTH113 - it is a descriptor
                return None
            if action is os_unlink and not options and not os.path.exists(target):  # noqa: PTH110
                return action(target)
            if next(steps) == step:
                if action is os_fsync:  # only half of the file has been written
                    os.ftruncate(target, os.fstat(target).st_size // 2)
                os.kill(os.getpid(), signal.SIGKILL)
            return action(target, *arguments, **options)

        return act

    os_fsync, os_unlink = os.fsync, os.unlink
    os.fsync, os.unlink, os.rmdir = deadly(os.fsync), deadly(os.unlink), deadly(os.rmdir)


def main(options):
    ggp.train("nim.gdl", run="warm", **options)  # so that the forks need load nothing
    for step in itertools.count():
        if not (pid := os.fork()):
            die_at(step)
            ggp.train("nim.gdl", run=f"killed/{step}", **options)
            os._exit(0)
        if (status := os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])) != -signal.SIGKILL:
            sys.exit(status)


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
