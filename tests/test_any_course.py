"""Plain nbgrader courses: held against the installed nbgrader, and where we depart from it."""

import json
import socket
import sys
from datetime import datetime

import pytest
from bs4 import BeautifulSoup
from courses import result, run, scores
from plain import answer, code, graded, make_course, submit, task, written

from logitlab.course.gradebook import open_gradebook

CONFIG = """
c.CourseDirectory.source_directory = "masters"
c.CourseDirectory.submitted_directory = "handed in"
c.CourseDirectory.db_url = "sqlite:///marks.db"
c.CourseDirectory.ignore = ["*.secret", "__pycache__"]
c.Autograde.exclude_overwriting = {"lab": ["mine.py"]}
c.LateSubmissionPlugin.penalty_method = "zero"
"""
AUTOTESTS = """
python3:
    setup: "from hashlib import sha1"
    hash: 'sha1({{snippet}}.encode("utf-8")+b"{{salt}}").hexdigest()'
    dispatch: "type({{snippet}})"
    normalize: "str({{snippet}})"
    check: 'assert {{snippet}} == \"\"\"{{value}}\"\"\", \"\"\"{{message}}\"\"\"'
    success: "print('Success!')"
    templates:
        default:
            - test: "{{snippet}}"
              fail: "wrong value"
"""
DOUBLE = "def double(x):\n    ### BEGIN SOLUTION\n    return 2 * x\n    ### END SOLUTION"
FIRST = [
    code("%matplotlib inline\nimport os, sys, matplotlib.pyplot as plt\nimport given, mine"),
    answer("double", DOUBLE),
    graded("visible", "assert double(2) == 4"),
    graded("hidden", "### BEGIN HIDDEN TESTS\nassert double(3) == 6\n### END HIDDEN TESTS", 2),
    graded("partial", "0.5 * sum(double(x) == 2 * x for x in range(4))", 2),
    graded("silenced", "0.5;"),
    graded("data", "assert open('data/numbers.txt').read() == given.TEXT"),
    graded("own_module", "assert mine.DONE"),
    graded("ignored", "assert not os.path.exists('a.secret')"),
    graded("stderr", "if double(3) != 6: print('no', file=sys.stderr)"),
    graded("environment", "assert os.environ['NBGRADER_EXECUTION'] == 'autograde'"),
    graded("figure", "plt.plot([double(1), 3]); plt.show()"),
    written("why"),
    task("essay"),
]
AUTOTEST = """### AUTOTEST double(5)
### HASHED AUTOTEST double(7)
### BEGIN HIDDEN TESTS
### AUTOTEST double(11)
### END HIDDEN TESTS"""
THIRD = [FIRST[1], graded("autotest", AUTOTEST)]
SECOND = [
    answer(
        "triple", "def triple(x):\n    ### BEGIN SOLUTION\n    return 3 * x\n    ### END SOLUTION"
    ),
    graded("awaited", "import asyncio\nassert await asyncio.sleep(0, triple(1)) == 3"),
    graded(
        "pool",
        "import multiprocessing as mp\nwith mp.Pool(2) as pool:\n"
        "    assert pool.map(triple, [1, 2]) == [3, 6]",
    ),
    graded(
        "manager",
        "with mp.Manager() as manager:\n    results = manager.list()\n"
        "    (worker := mp.Process(target=lambda: results.append(triple(2)))).start()\n"
        "    worker.join()\n    assert list(results) == [6]",
    ),
    graded(
        "widget",
        "import ipywidgets\ndisplay(s := ipywidgets.IntSlider(triple(2)))\nassert s.value == 6",
    ),
    graded("rich", "from IPython.display import HTML\nHTML(f'<b>{triple(1)}</b>')"),
    graded("shell", "lines = !echo {triple(1)}\nassert lines == ['3']"),
]


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = tmp_path_factory.mktemp("plain")
    course = make_course(root, CONFIG, source="masters", first=FIRST, second=SECOND, third=THIRD)
    (root / "autotests.yml").write_text(AUTOTESTS)
    files = {"data/numbers.txt": "1 2 3", "given.py": "TEXT = '1 2 3'", "mine.py": "DONE = False"}
    for name, text in files.items():
        (root / "masters/lab" / name).parent.mkdir(exist_ok=True)
        (root / "masters/lab" / name).write_text(text)
    run("nbgrader", "generate_assignment", "lab", cwd=course)

    right = {"double": "double = lambda x: x + x", "triple": "def triple(x): return 3 * x"}
    folder = submit(course, "right", why="Because.", **right)
    for name, text in {"mine.py": "DONE = True", "given.py": "TEXT = ''", "a.secret": ""}.items():
        (folder / name).write_text(text)
    folder = submit(course, "wrong", double="double = lambda x: x * x", triple="triple = (")
    (folder / "mine.py").write_text("DONE = False")
    (folder / "timestamp.txt").write_text("2027-01-02 12:00:00 UTC")
    return course


def test_scores_equal_nbgraders_cell_for_cell(course):
    assert "0 differences in 38 marks" in run("logitlab", "compare", "lab", cwd=course)
    assert not course.step("autograded").exists()


def test_the_courses_own_settings_hold(course):
    with open_gradebook(course) as gradebook:
        gradebook.update_or_create_assignment("lab", duedate=datetime(2027, 1, 1))
    run("logitlab", "grade", "lab", cwd=course)
    marks = scores(course, "lab")
    assert (course.root / "marks.db").exists() and not (course.root / "gradebook.db").exists()
    assert {cell for cell, score in marks["right"].items() if not score} == {"why", "essay"}
    assert (marks["wrong"]["visible"], marks["wrong"]["partial"], marks["wrong"]["why"]) == (
        1,
        1,
        0,
    )
    assert "image/png" in (course.folder("autograded", "lab", "right") / "first.ipynb").read_text()
    with open_gradebook(course) as gradebook:
        late = gradebook.find_submission("lab", "wrong")
        assert late.late_submission_penalty == late.score > 0


def test_feedback_shows_no_hidden_autotest(course):
    run("logitlab", "grade", "lab", cwd=course)
    run("logitlab", "export", "lab", cwd=course)
    pages = course.folder("feedback", "lab", "wrong")
    shown = BeautifulSoup((pages / "third.html").read_text(), "html.parser").text
    assert "double(5)" in shown and "double(11)" not in shown
    assert "double(11)" in (course.folder("autograded", "lab", "wrong") / "third.ipynb").read_text()


def test_a_data_loader_may_have_workers(tmp_path):
    load = """
import torch
rows = torch.utils.data.TensorDataset(torch.arange(200.0), torch.ones(200))
loader = torch.utils.data.DataLoader(rows, batch_size=10, num_workers=2)
total = sum(float(x @ y) for x, y in loader)
"""
    course = make_course(tmp_path, lab=[answer("load"), graded("test", "assert total == 19900")])
    submit(course, "student", load=load)
    run("logitlab", "grade", "lab", cwd=course)
    assert scores(course, "lab") == {"student": {"test": 1}}


def test_an_assignment_that_needs_a_local_server_stops(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        connect = f"import socket\nsocket.create_connection({server.getsockname()});"
        course = make_course(tmp_path, lab=[answer("work"), graded("test", connect)])
        submit(course, "student")
        assert "cell 2 (test)" in run("logitlab", "grade", "lab", cwd=course, status=2)
    assert scores(course, "lab") == {}


def test_an_assignment_that_needs_outside_data_stops_until_it_is_opened(tmp_path):
    (tmp_path / "shared").mkdir()
    (tmp_path / "shared/data.txt").write_text("42")
    load = answer("load", "import os\nvalue = open(os.environ['DATA'] + '/data.txt').read()")
    course = make_course(tmp_path / "course", lab=[load, graded("test", "assert value == '42'")])
    submit(course, "student")
    env, settings = {"DATA": str(tmp_path / "shared")}, course.root / "logitlab.toml"

    assert "cell 1 (load): KeyError" in run(
        "logitlab", "grade", "lab", cwd=course, env=env, status=2
    )
    settings.write_text("[access]\nenvironment = ['DATA']\n")
    assert "PermissionError" in run("logitlab", "grade", "lab", cwd=course, env=env, status=2)
    assert scores(course, "lab") == {}
    settings.write_text("[access]\nenvironment = ['DATA']\nread = ['../shared']\n")
    run("logitlab", "grade", "lab", cwd=course, env=env)
    assert scores(course, "lab") == {"student": {"test": 1}}


def test_where_nbgrader_is_wrong_we_differ_and_compare_says_so(tmp_path):
    results = {"numpy_zero": "np.float64(0)", "false": "False", "negative": "-1", "nan": "np.nan"}
    tests = [graded(name, source) for name, source in results.items()]
    tests += [graded("warns", "np.log(0);"), graded("numpy_half", "np.float32(0.5)")]
    course = make_course(tmp_path, lab=[answer("work", "import numpy as np"), *tests])
    submit(course, "student")
    printed = run("logitlab", "compare", "lab", cwd=course, status=1)
    rows = [line.split()[1:] for line in printed.splitlines() if line.split()[:1] == ["student"]]
    assert {cell: (float(theirs), float(ours)) for cell, theirs, ours in rows} == {
        **dict.fromkeys(results, (1, 0)),
        "warns": (0, 1),
        "numpy_half": (1, 0.5),
    }


TOY_KERNEL = """
import os
from ipykernel.kernelapp import IPKernelApp
from ipykernel.kernelbase import Kernel

class Toy(Kernel):
    implementation = implementation_version = banner = "toy"
    language_info = {"name": "toy"}
    said = set()

    async def do_execute(self, code, silent, *args, **kwargs):
        verb, _, word = code.partition(" ")
        if verb == "die":
            os._exit(1)
        if verb == "say":
            self.said.add(word)
        readable = False
        if verb == "read":
            try:
                readable = bool(open(word).read())
            except OSError:
                pass
        if verb != "say" and word not in self.said and not readable:
            self.send_response(self.iopub_socket, "stream", {"name": "stderr", "text": "no"})
        return {"status": "ok", "execution_count": 1, "payload": [], "user_expressions": {}}

IPKernelApp.launch_instance(kernel_class=Toy)
"""


def test_another_languages_kernel_runs_through_nbclient_confined(tmp_path):
    spec = tmp_path / "jupyter/kernels/toy"
    spec.mkdir(parents=True)
    (spec / "toy.py").write_text(TOY_KERNEL)
    kernel = {"name": "toy", "language": "toy", "display_name": "Toy"}
    argv = [sys.executable, "{resource_dir}/toy.py", "-f", "{connection_file}"]
    (spec / "kernel.json").write_text(json.dumps(kernel | {"argv": argv}))
    root = tmp_path / "course"
    cells = [answer("first"), answer("second"), graded("heard", "expect hello")]
    cells.append(graded("peek", f"read {root}/nbgrader_config.py"))
    course = make_course(
        root, "c.ClearSolutions.code_stub = {'toy': 'say nothing'}", kernel, lab=cells
    )
    submit(course, "right", first="say hello", second="die")
    submit(course, "wrong", first="say goodbye")

    assert "needs the kernel toy" in run("logitlab", "grade", "lab", cwd=course, status=2)
    run(
        "logitlab",
        "grade",
        "lab",
        cwd=course,
        env={"JUPYTER_PATH": str(tmp_path / "jupyter")},
        status=1,
    )
    assert scores(course, "lab") == {
        "right": {"heard": 1, "peek": 0},
        "wrong": {"heard": 0, "peek": 0},
    }
    assert "(second) ended the Python process" in result(course, "right", "lab").incidents[0]
