"""The warm parent. It imports everything once, never sees a secret, and forks for each submission.

It runs as `python -m logitlab.running.parent FD...`, with one socket for each of the judge's jobs.
"""

import contextlib
import os
import shutil
import signal
import sys
from multiprocessing.connection import Connection
from multiprocessing.reduction import recv_handle

from logitlab.running.child import serve, warm_up
from logitlab.running.messages import Setup
from logitlab.running.shell import Shell


def main(descriptors: list[int]) -> None:
    controls = [Connection(descriptor) for descriptor in descriptors]
    setup: Setup = controls[0].recv()
    shell = warm_up(setup)
    mine = next((control for control in controls[1:] if os.fork() == 0), controls[0])
    for other in controls:
        if other is not mine:
            other.close()
    while True:
        _run_one(shell, setup, mine)


def _run_one(shell: Shell, setup: Setup, control: Connection) -> None:
    scratch = control.recv()
    judge = Connection(recv_handle(control))
    if (pid := os.fork()) == 0:
        control.close()
        os.setsid()
        serve(shell, setup, judge, scratch)
    judge.close()
    try:
        control.send(pid)
        control.recv()
    except (EOFError, OSError):  # the judge was killed, and cannot clear up
        _end(pid)
        shutil.rmtree(scratch, ignore_errors=True)
        raise
    control.send(_end(pid))


def _end(pid: int) -> int:
    for kill in (os.kill, os.killpg):
        with contextlib.suppress(ProcessLookupError):
            kill(pid, signal.SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


if __name__ == "__main__":
    with contextlib.suppress(EOFError, ConnectionError):
        main([int(argument) for argument in sys.argv[1:]])
    with contextlib.suppress(ChildProcessError):
        while True:  # for the parents of the other jobs
            os.wait()
    os._exit(0)
