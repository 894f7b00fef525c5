"""Runs the command line in this process's children, and kills each at a later disk operation.

Forking after the imports makes each of the many runs cheap. Prints one line for each child.
"""

import os
import shutil
import signal
import sys
from itertools import count
from pathlib import Path

from pumpdiag import api
from pumpdiag.cli import main

DISK_EVENTS = {"open", "os.rename", "os.remove", "os.mkdir"}


def kill_at(number, folder):
    seen = count(1)

    def step():
        if next(seen) == number:
            os.kill(os.getpid(), signal.SIGKILL)

    def audit(event, arguments):
        reads = event == "open" and not arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if event in DISK_EVENTS and not reads and str(arguments[0]).startswith(str(folder)):
            step()

    def tear(descriptor):
        # As a power cut would: only part of the file reached the disk.
        size = os.fstat(descriptor).st_size
        if next(seen) == number:
            os.ftruncate(descriptor, size // 2)
            os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(audit)
    os.fsync = tear


if __name__ == "__main__":
    start, copies, stride, *arguments = sys.argv[1:]
    api.warm_up()
    for number in count(1, int(stride)):
        folder = shutil.copytree(start, Path(copies) / str(number))
        if not (child := os.fork()):
            os.dup2(2, 1)
            kill_at(number, folder)
            os._exit(main([argument.replace("{}", str(folder)) for argument in arguments]))
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        print(folder, code, flush=True)
        if code != -signal.SIGKILL:
            break
