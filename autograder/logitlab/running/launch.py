"""Starting and ending students' processes: by fork where that is safe, and else from cold."""

import contextlib
import multiprocessing
import os
import signal
import subprocess
import sys
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from multiprocessing.connection import Connection
from multiprocessing.reduction import send_handle
from pathlib import Path

import psutil

from logitlab.errors import UserError
from logitlab.running.messages import MB, Setup
from logitlab.running.readable import library_path
from logitlab.running.threads import ONE_THREAD

UNCONFINED_FLAG = "--unconfined"
_INHERITED = ("PATH", "LANG", "LC_ALL", "TZ", "LD_LIBRARY_PATH", "SYSTEMROOT", "USERPROFILE")
_TUNING = ("OPENBLAS_", "MKL_", "NPY_")


@dataclass(frozen=True)
class Process:
    pid: int
    channel: Connection
    end: Callable[[], int]  # kills it and all that it started, and returns its exit status


Launch = Callable[[Path], Process]


def can_fork() -> bool:
    return sys.platform == "linux" and hasattr(os, "fork")  # macOS's own libraries crash in a fork


def require_confinement() -> None:
    try:
        from logitlab.running import confine

        confine.prepare()
    except Exception as error:
        raise UserError(
            f"This system cannot confine student code ({error}). That needs Linux 5.13 or later "
            f"with Landlock, and libseccomp. To grade anyway, with students' code free to read and "
            f"change all that you can, add {UNCONFINED_FLAG}."
        ) from error


@contextlib.contextmanager
def launchers(
    setup: Setup, jobs: int, scratch: Path, fork: bool, variables: dict[str, str]
) -> Iterator[list[Launch]]:
    """One launcher for each job. Each runs one process at a time."""
    environment = variables | _environment(scratch)
    if not fork:
        yield [lambda folder: _spawn(setup, folder, environment)] * jobs
        return
    ours, theirs = zip(*(multiprocessing.Pipe() for _ in range(jobs)), strict=True)
    descriptors = [end.fileno() for end in theirs]
    parent = subprocess.Popen(
        [sys.executable, "-P", "-m", "logitlab.running.parent", *map(str, descriptors)],
        pass_fds=descriptors,
        env=environment,
        cwd=scratch,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        start_new_session=True,  # so that it lives to clear up after Ctrl-C
    )
    try:
        for end in theirs:
            end.close()
        ours[0].send(setup)
        yield [_forker(control) for control in ours]
    finally:
        for end in ours:
            end.close()
        parent.wait()


def members(leaders: Collection[int]) -> dict[int, list[psutil.Process]]:
    """Each student's process and all that it has started, from one look at the whole machine."""
    found: dict[int, list[psutil.Process]] = {leader: [] for leader in leaders}
    if not hasattr(os, "getpgid"):
        for leader, group in found.items():
            with contextlib.suppress(psutil.Error):
                group += [psutil.Process(leader), *psutil.Process(leader).children(recursive=True)]
    elif leaders:
        for pid in psutil.pids():
            with contextlib.suppress(OSError, psutil.Error):
                if (leader := pid if pid in found else os.getpgid(pid)) in found:
                    found[leader].append(psutil.Process(pid))
    return found


def kill(pid: int) -> None:
    with contextlib.suppress(OSError, AttributeError):
        os.killpg(pid, signal.SIGKILL)
        return
    for process in members([pid])[pid]:
        with contextlib.suppress(psutil.Error):
            process.kill()


def _forker(control: Connection) -> Launch:
    def end() -> int:
        control.send(None)
        return int(control.recv())

    def launch(folder: Path) -> Process:
        ours, theirs = multiprocessing.Pipe()
        with theirs:
            control.send(str(folder))
            send_handle(control, theirs.fileno(), 0)
        return Process(control.recv(), ours, end)

    return launch


def _spawn(setup: Setup, folder: Path, environment: dict[str, str]) -> Process:
    from logitlab.running.child import serve_cold

    ours, theirs = multiprocessing.Pipe()
    arguments = (setup, theirs, str(folder), environment)
    process = multiprocessing.get_context("spawn").Process(target=serve_cold, args=arguments)
    with theirs:
        process.start()
    pid = process.pid or 0

    def end() -> int:
        kill(pid)
        process.join()
        return process.exitcode or 0

    return Process(pid, ours, end)


def _environment(scratch: Path) -> dict[str, str]:
    """None of the instructor's tokens or passwords."""
    kept = {k: v for k, v in os.environ.items() if k in _INHERITED or k.startswith(_TUNING)}
    return (
        kept
        | ONE_THREAD
        | {
            "HOME": str(scratch),
            "IPYTHONDIR": str(scratch),
            # A new process would hand each freed array back to the system, and fault it in again.
            "MALLOC_MMAP_THRESHOLD_": str(32 * MB),
            "MALLOC_TRIM_THRESHOLD_": str(64 * MB),
            "MPLBACKEND": "module://matplotlib_inline.backend_inline",
            "MPLCONFIGDIR": str(Path.home() / ".cache" / "matplotlib"),  # its list of fonts
            "NBGRADER_EXECUTION": "autograde",
            "PIP_NO_INDEX": "1",  # `%pip install` answers at once, instead of retrying
            "PYTHONHASHSEED": "0",
            "PYTHONPATH": os.pathsep.join(library_path()),
        }
    )
