"""Jobs for the worker to run in tests. It imports this module, so it loads no Qt."""

import multiprocessing
import os
import time

from pumpdiag.domain.errors import InputError
from pumpdiag.system.atomic_files import replacing


def count_to(last, progress):
    for number in range(last):
        progress(number / last, f"at {number}")
    return os.getpid()


def spin(progress):
    progress(0, "spinning")
    while True:
        pass


def write_for_ever(path, progress):
    with replacing(path):
        spin(progress)


def write_slowly(path, progress):
    progress(0, "writing")
    time.sleep(0.2)
    path.write_text("saved")


def refuse():
    raise InputError("It is empty.", "Export it again.", "week.csv", setting="sheet")


def divide_by_zero():
    return 1 / 0


def die():
    os._exit(9)


def start_a_child():
    child = multiprocessing.get_context("spawn").Process(target=os.getpid)
    child.start()
    child.join()
    return child.exitcode
