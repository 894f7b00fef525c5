"""Timing a whole process, and watching the memory of all that it starts."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from itertools import count

import psutil

_SECONDS_BETWEEN_LOOKS = 0.02
_LOOKS_BETWEEN_SEARCHES = 25


@dataclass(frozen=True, order=True)
class Run:
    seconds: float
    gigabytes: float
    """The most resident memory seen at once, summed over the processes."""
    cores: float
    """How many of the computer's were busy, on average."""
    output: str
    processor: float
    """Seconds, over all its processes. A busy computer disturbs them less. 0 on Windows."""

    def __str__(self):
        return f"{self.seconds:.2f} s ({self.processor:.2f} s of CPU), {self.gigabytes:.2f} GB"


def run_module(module, *arguments):
    command = [sys.executable, "-m", module, *map(str, arguments)]
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        psutil.cpu_percent()
        started, used = time.perf_counter(), sum(os.times()[2:4])
        process = psutil.Popen(command, stdout=output, stderr=errors)
        peak = max(_memory_until_exit(process))
        seconds = time.perf_counter() - started
        cores = psutil.cpu_percent() / 100 * psutil.cpu_count()
        output.seek(0)
        errors.seek(0)
        if process.wait():
            raise RuntimeError(f"{subprocess.list2cmdline(command)} failed:\n{errors.read()}")
        return Run(seconds, peak / 1e9, cores, output.read(), sum(os.times()[2:4]) - used)


def learn(plant, project, *options):
    """From a plant's files to its workbook, by the command line."""
    files = ("--sensors", plant / "history.csv", "--failures", plant / "failures.csv")
    report = project.with_suffix(".xlsx")
    return run_module("pumpdiag", "learn", project, *files, "--report", report, *options)


def seconds_used_by_others():
    """A busy computer slows the stock script most, which would flatter every ratio."""
    whole = psutil.cpu_times()
    return whole.user + whole.system + getattr(whole, "nice", 0) - sum(os.times()[:4])


def _memory_until_exit(process):
    for look in count():
        if look % _LOOKS_BETWEEN_SEARCHES == 0:
            family = [process, *process.children(recursive=True)]
        yield sum(map(_resident, family))
        time.sleep(_SECONDS_BETWEEN_LOOKS)
        if process.poll() is not None:
            return


def _resident(process):
    with suppress(psutil.NoSuchProcess):
        return process.memory_info().rss
    return 0
