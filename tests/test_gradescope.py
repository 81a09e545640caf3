"""The zip's two scripts, run in Gradescope's folder layout."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import zipfile
from pathlib import Path

import pytest
from courses import ASSIGNMENT, copy_course, hand_in, master, result, run, solved

from logitlab.declare.variants import WRONG

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Gradescope runs Linux")

# Another user must be able to run it, so it cannot lie in a private home folder.
SYSTEM_PYTHON = shutil.which(f"python3.{sys.version_info.minor}", path="/usr/local/bin:/usr/bin")
needs_root = pytest.mark.skipif(
    sys.platform != "linux" or os.geteuid() != 0 or not SYSTEM_PYTHON,
    reason="changing user needs root, and a system Python of this version",
)

# Stands in for uv. It downloads nothing, and lends the new environment this one's libraries.
UV = f"""#!/bin/sh
[ "$1" = venv ] || exit 0
{SYSTEM_PYTHON or sys.executable} -m venv --without-pip "$4"
cd "$4"/lib/*/site-packages && echo {sysconfig.get_path("purelib")} > lent.pth
"""

# Runs a program as a kernel without Landlock would.
WITHOUT_LANDLOCK = """
import errno, os, sys, pyseccomp
rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), "landlock_create_ruleset")
rules.load()
if sys.argv[2:]:
    os.setuid(int(sys.argv[2]))
os.execv(sys.argv[1], sys.argv[1:2])
"""

# An answer that reports, in its error, which of these things it was allowed to do.
PRYING = """
import os, socket
def allowed(action):
    try:
        action()
    except PermissionError:
        return 0
    return 1
root = {root!r}
tried = [allowed(action) for action in (
    lambda: open("notes.txt", "w"),
    lambda: open(root + "/source/assignment/plan.json"),
    lambda: open(root + "/submission_metadata.json"),
    lambda: open(root + "/results/results.json", "w"),
    lambda: os.rename(root + "/results", root + "/moved"),
    lambda: open(root + "/run_autograder", "a"),
    lambda: open(__import__("logitlab").__file__, "a"),
    lambda: socket.socket(socket.AF_UNIX),
    lambda: socket.socket(),
)]
def accuracy(*args, **kwargs):
    raise ValueError(f"allowed: {{tried}}")
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return copy_course(tmp_path_factory.mktemp("course"), ASSIGNMENT)


@pytest.fixture(scope="module")
def root(course):
    said = run("logitlab", "gradescope", "02", cwd=course)
    assert "Autograder Points to" in said
    assert "loss_argument (3)" in said
    with tempfile.TemporaryDirectory() as folder:  # pytest's own are closed to other users
        Path(folder).chmod(0o755)
        root, uv = Path(folder, "autograder"), Path(folder, "uv")
        with zipfile.ZipFile(course.exports(ASSIGNMENT) / "gradescope.zip") as archive:
            archive.extractall(root / "source")
        uv.write_text(UV)
        shutil.copy(root / "source/run_autograder", root)
        for script in (uv, root / "run_autograder"):
            script.chmod(0o755)
        (root / "submission_metadata.json").write_text("{}")
        environment = os.environ | {"PATH": f"{folder}:{os.environ['PATH']}"}
        subprocess.run(["bash", root / "source/setup.sh"], env=environment, check=True)
        yield root


@pytest.fixture(scope="module")
def handed_in(course, root):
    """Right, wrong and prying answers, and the marks that `logitlab grade` gives them."""
    loaded = master(ASSIGNMENT)
    mistake = loaded.exercises["sigmoid"].variants_of(*WRONG)[0]
    sigmoid = mistake.write(loaded.reference.solution("sigmoid"))
    notebook = solved(course, sigmoid=sigmoid, accuracy=PRYING.format(root=str(root)))
    (root / "results").mkdir(exist_ok=True)
    path = hand_in(course, ASSIGNMENT, "student-01", notebook)
    run("logitlab", "grade", "02", cwd=course)
    return path.read_text(), result(course, "student-01")


def upload(root, name, content, landlock=True, user=()):
    shutil.rmtree(root / "submission", ignore_errors=True)
    (root / "submission").mkdir()
    (root / "submission" / name).write_text(content)
    before = [] if landlock else [sys.executable, "-c", WITHOUT_LANDLOCK]
    command = [*before, root / "run_autograder", *user]
    ran = subprocess.run(command, cwd=root, capture_output=True, text=True)
    results = root / "results/results.json"
    return ran, json.loads(results.read_text()) if results.exists() else None


@pytest.mark.parametrize("landlock", [True, pytest.param(False, marks=needs_root)])
def test_scores_match_and_secrets_are_out_of_reach(root, handed_in, landlock):
    notebook, at_home = handed_in
    ran, results = upload(root, "my copy (1).ipynb", notebook, landlock)

    assert ran.returncode == 0, ran.stderr
    assert ("confined by Landlock" in ran.stdout) == landlock
    tests = {test["name"]: test for test in results["tests"]}
    assert {name: (test["score"], test["max_score"]) for name, test in tests.items()} == {
        mark.report.exercise: (mark.score, mark.max_score) for mark in at_home.marks if mark.report
    }
    assert 0 < results["score"] == at_home.auto_score < at_home.max_auto_score
    # Only beside Landlock does it have a network of its own, and so a use for that last socket.
    assert f"allowed: [1, 0, 0, 0, 0, 0, 0, 0, {landlock:d}]" in tests["accuracy"]["output"]
    assert "Hint:" in tests["sigmoid"]["output"]
    assert {test["visibility"] for test in tests.values()} == {"after_published"}
    assert results["output_format"] == results["test_output_format"] == "text"
    assert "my copy (1).ipynb was graded as" in results["output"]
    assert "The answer to loss_argument is blank." in results["output"]


def test_unreadable_work_says_why(root):
    _, results = upload(root, "work.pdf", "%PDF")
    assert "work.pdf is a PDF, not a notebook" in results["output"]
    assert results["tests"] == []


@needs_root
def test_nothing_is_graded_without_either_protection(root):
    user = 65533
    subprocess.run(["chown", "-hR", str(user), root], check=True)
    try:
        ran, results = upload(root, "work.ipynb", "{}", landlock=False, user=[str(user)])
    finally:
        subprocess.run(["chown", "-hR", "0", root], check=True)
    assert "Nothing was graded" in ran.stderr
    assert ran.returncode != 0
    assert results is None


def test_the_zip_holds_no_seed_and_asks_for_no_torch(course, root):
    files = [path for path in (root / "source").rglob("*") if path.is_file()]
    assert not any(course.secret_seed().encode() in path.read_bytes() for path in files)
    needs = (root / "source/requirements.txt").read_text()
    assert "numpy==" in needs
    assert "torch" not in needs
