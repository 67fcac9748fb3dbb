"""The CPU time of a piece of work."""

import time


def timed(work, *arguments):
    start = time.process_time()
    result = work(*arguments)
    return result, time.process_time() - start
