"""A student's process: it shuts itself in, then answers the judge's requests until it is killed."""

import contextlib
import gc
import os
import pickle
import sys
import tempfile
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any, NoReturn

from labkit import plain
from labkit.isolation import seed_everything
from logitlab.running.desk import Desk
from logitlab.running.messages import MB, OUT_OF_MEMORY, Limits, Remember, Request, RunCell, Setup
from logitlab.running.shell import Shell, import_quietly, make_shell

CellRunner = Callable[[str, int], list[dict[str, Any]]]
# What every process would otherwise pay for on first use.
WARM_UP = ["print(len([1.0]))\n1.0", "raise ValueError"]
MODULE_WARM_UP = {
    "matplotlib.pyplot": "__import__('matplotlib.pyplot').pyplot.plot([0, 1])",
    # The first optimiser imports PyTorch's compiler, which takes over a second.
    "torch.optim": "import torch; torch.optim.SGD([torch.zeros(1)]).step()",
}


def warm_up(setup: Setup) -> Shell:
    """All that can be done before any student's code is near."""
    shell = make_shell()
    import_quietly(setup.preload)
    for source in WARM_UP + [MODULE_WARM_UP[m] for m in setup.preload if m in MODULE_WARM_UP]:
        shell.run(source, MB)
    shell.reset(new_session=False)
    if setup.readable is not None:
        from logitlab.running import confine

        confine.prepare()
    gc.freeze()  # or each fork's collector would copy every page by touching it
    return shell


def serve(shell: Shell, setup: Setup, judge: Connection, scratch: str) -> NoReturn:
    try:
        try:
            run_cell = _enter(shell, setup, scratch)
        except Exception as error:
            judge.send_bytes(repr(error).encode())
            raise
        judge.send_bytes(b"")
        desk, budget, me = Desk(shell.user_ns), _Budget(setup.ceiling), os.getpid()
        while True:
            request, limits = pickle.loads(judge.recv_bytes())
            budget.apply(limits)
            reply = _answer(run_cell, desk, request, limits)
            if os.getpid() != me:  # the student forked
                os._exit(0)
            judge.send_bytes(plain.dumps(reply).encode())
    except MemoryError:
        os._exit(OUT_OF_MEMORY)
    finally:
        os._exit(1)


def serve_cold(setup: Setup, judge: Connection, scratch: str, environment: dict[str, str]) -> None:
    """Where there is no safe fork, each submission starts a whole interpreter."""
    os.environ.clear()
    os.environ.update(environment)
    if hasattr(os, "setsid"):
        os.setsid()
    serve(warm_up(setup), setup, judge, scratch)


def _enter(shell: Shell, setup: Setup, scratch: str) -> CellRunner:
    os.chdir(scratch)
    os.environ.update(HOME=scratch, TMPDIR=scratch)
    tempfile.tempdir = scratch
    sys.path.insert(0, "")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nowhere, descriptor)
    seed_everything()
    if setup.readable is not None:
        from logitlab.running import confine

        confine.enter(setup.readable, scratch, needs_loopback=bool(setup.kernel))
    elif setup.user is not None:
        from logitlab.running import confine

        confine.become(setup.user, scratch)
    if setup.kernel:
        from logitlab.running.kernels import KernelShell

        return KernelShell(setup.kernel).run
    return shell.run


def _answer(run_cell: CellRunner, desk: Desk, request: Request, limits: Limits) -> Any:
    if isinstance(request, Remember):
        return desk.remember(request.exercise)
    reply: Any
    if isinstance(request, RunCell):
        reply = run_cell(request.source, int(limits.output_mb * MB))
        errors = [output.get("ename", "") for output in reply]
    else:
        reply = desk.sit(request)
        errors = [outcome.error.partition(":")[0] for outcome in reply[0]]
    if any(error.endswith("MemoryError") for error in errors):
        raise MemoryError  # what filled the memory may still be there, so start afresh
    return reply


class _Budget:
    """The limits that the system can hold. The judge's watchdog holds the rest, and these again."""

    def __init__(self, ceiling: Limits) -> None:
        self.ceiling = ceiling
        self.current: Limits | None = None
        self.baseline = 0
        if sys.platform == "linux":
            with open("/proc/self/statm", "rb") as status:  # noqa: PTH123
                self.baseline = int(status.read().split()[5]) * os.sysconf("SC_PAGE_SIZE")

    def apply(self, limits: Limits) -> None:
        if sys.platform != "linux" or limits == self.current:
            return
        import resource

        self.current = limits
        for kind, base, soft, hard in (
            (resource.RLIMIT_DATA, self.baseline, limits.memory_mb, self.ceiling.memory_mb),
            (resource.RLIMIT_FSIZE, 0, limits.files_mb, self.ceiling.files_mb),
            (resource.RLIMIT_CORE, 0, 0, 0),
        ):
            with contextlib.suppress(ValueError):  # the system's own limit is lower
                resource.setrlimit(kind, (base + int(soft * MB), base + int(hard * MB)))
