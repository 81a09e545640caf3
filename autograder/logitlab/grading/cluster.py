"""Workers on a Dask cluster. Files travel with the tasks, so no disk is shared."""

import contextlib
import pickle
import tempfile
import threading
import uuid
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from logitlab.course import digests
from logitlab.course.results import Result, Status
from logitlab.errors import UserError
from logitlab.files import regular_files, write_atomically
from logitlab.grading.one import MAX_HANDED_IN, TOO_LARGE, Graded
from logitlab.grading.plan import Plan
from logitlab.grading.pool import Needs, Pool, open_pool

MAX_IN_FLIGHT = 512
SECONDS_TO_FIND_A_WORKER = 60
Contents = dict[str, bytes]


class Cluster:
    def __init__(self, client: Any, needs: Needs) -> None:
        self._client, self._needs, self.run = client, needs, uuid.uuid4().hex
        self._parcel: Any = None
        self._lock = threading.Lock()
        # Two for each thread, so that none waits for the network.
        self.jobs = min(2 * sum(client.nthreads().values()), MAX_IN_FLIGHT)

    def grade(self, plan: Plan, student: str, folder: Path) -> Graded:
        from distributed import KilledWorker

        files = regular_files(folder, plan.ignored)
        if sum(path.stat().st_size for path in files.values()) > MAX_HANDED_IN:
            return Graded(Result(student, Status.UNREADABLE, TOO_LARGE))
        with self._lock:
            # A task rather than scattered data: Dask makes it again if its worker is lost.
            if self._parcel is None:
                parcel = (digests.of_grader(), self._needs, plan, _read(plan.side_files))
                self._parcel = self._client.submit(bytes, pickle.dumps(parcel))
        work = pickle.dumps((student, _read(files)))
        task = self._client.submit(_grade_there, self.run, self._parcel, work, pure=False)
        try:
            graded: Graded = task.result()
        except KilledWorker as error:
            raise UserError(f"Workers kept dying as they graded {student}. Run again.") from error
        return graded

    def cancel(self) -> None:
        with contextlib.suppress(OSError):
            self._client.run(_close_benches, self.run, on_error="ignore")
        self._client.close()


@contextlib.contextmanager
def open_cluster(address: str, needs: Needs) -> Iterator[Cluster]:
    try:
        from distributed import Client
    except ImportError:
        raise UserError("--scheduler needs Dask: `pip install 'dask[distributed]'`.") from None
    with Client(address, set_as_default=False) as client:
        client.wait_for_workers(1, timeout=SECONDS_TO_FIND_A_WORKER)
        yield Cluster(client, needs)


@dataclass(frozen=True)
class _Bench:
    """What one thread of a Dask worker keeps for the length of a run."""

    pool: Pool
    plan: Plan
    stack: contextlib.ExitStack


_benches: dict[tuple[str, int], _Bench] = {}


def _grade_there(run: str, parcel: bytes, work: bytes) -> Graded:
    if (me := (run, threading.get_ident())) not in _benches:
        _benches[me] = _open_bench(parcel)
    student, files = pickle.loads(work)
    with tempfile.TemporaryDirectory() as folder:
        _write(files, Path(folder))
        return _benches[me].pool.grade(_benches[me].plan, student, Path(folder))


def _open_bench(parcel: bytes) -> _Bench:
    grader, needs, plan, side_files = pickle.loads(parcel)
    if grader != digests.of_grader():
        raise UserError("A worker has another version of logitlab. Install the same everywhere.")
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        plan = replace(plan, side_files=_write(side_files, folder))
        return _Bench(stack.enter_context(open_pool(needs, 1)), plan, stack.pop_all())


def _close_benches(run: str) -> None:
    for key in [key for key in _benches if key[0] == run]:
        bench = _benches.pop(key)
        bench.pool.cancel()
        bench.stack.close()


def _read(files: Mapping[str, Path]) -> Contents:
    return {name: path.read_bytes() for name, path in files.items()}


def _write(contents: Contents, folder: Path) -> dict[str, Path]:
    for name, content in contents.items():
        write_atomically(folder / name, content)
    return {name: folder / name for name in contents}
