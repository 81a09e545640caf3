"""Real Dask worker processes on loopback."""

import contextlib
import subprocess
import time

import pytest
from courses import ASSIGNMENT, ENVIRONMENT, PROGRAMS, copy_course, hand_in, result, run

from logitlab.simulate import simulate_class

distributed = pytest.importorskip("distributed")


@pytest.fixture
def cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with contextlib.ExitStack() as stack:
        scheduler = stack.enter_context(distributed.LocalCluster(n_workers=0, **local))
        address, workers = scheduler.scheduler_address, []
        for _ in range(2):
            options = ["--nthreads=1", "--no-nanny", "--no-dashboard", "--host=127.0.0.1"]
            command = [PROGRAMS / "dask", "worker", address, *options]
            env = ENVIRONMENT | {"TMPDIR": str(folder)}
            worker = subprocess.Popen(command, cwd=folder, env=env, stderr=subprocess.DEVNULL)
            stack.enter_context(worker)
            stack.callback(worker.kill)
            workers.append(worker)
        client = stack.enter_context(distributed.Client(address))
        client.wait_for_workers(2)
        yield address, workers, client


def test_scores_are_the_same_and_killing_a_worker_loses_nothing(tmp_path, cluster):
    address, workers, client = cluster
    course = copy_course(tmp_path, ASSIGNMENT)
    (course.folder("source", ASSIGNMENT) / "pause.txt").write_text("0.2")
    students = [f"student-{number}" for number in range(16)]
    for student, notebook in zip(students, simulate_class(course, ASSIGNMENT, 16), strict=True):
        first = next(cell for cell in notebook["cells"] if cell["id"] == "sigmoid")
        first["source"] = (
            f"import time\ntime.sleep(float(open('pause.txt').read()))\n{first['source']}"
        )
        hand_in(course, ASSIGNMENT, student, notebook)
    run("logitlab", "grade", ASSIGNMENT, cwd=course)
    local = {student: result(course, student) for student in students}
    assert len({found.auto_score for found in local.values()}) > 3

    command = [PROGRAMS / "logitlab", "grade", ASSIGNMENT, "--force", f"--scheduler={address}"]
    grading = subprocess.Popen(command, cwd=course.root, env=ENVIRONMENT, stdout=subprocess.PIPE)
    while not any(
        "grade" in key for keys in client.processing().values() for key in keys
    ) or not all(client.processing().values()):
        assert grading.poll() is None
        time.sleep(0.05)
    workers[0].kill()
    printed, _ = grading.communicate()
    assert (grading.returncode, b"Graded 16 submissions" in printed) == (0, True)
    assert {student: result(course, student) for student in students} == local
