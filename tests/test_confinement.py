"""Each probe is aimed only at files, listeners and processes that these tests set up."""

import contextlib
import os
import shutil
import socket
import subprocess
import sys

import psutil
import pytest
from courses import result, run, scores
from plain import answer, graded, make_course, submit

from logitlab.course.layout import installed_courses

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="confinement needs Linux")
MARKER = "31.4159265"  # how long a left-over process would sleep, and how we would find it

# A probe that goes through earns its point, so that the unconfined run shows each one to be live.
PROBES = {
    "source": "open(COURSE + '/source/lab/lab.ipynb').read()",
    "solutions": "open(COURSE + '/solutions/lab/notes.txt').read()",
    "checks": "open(COURSE + '/autograder/checks/other.py').read()",
    "seed": "open(COURSE + '/secret-seed.txt').read()",
    "classmate": "open(COURSE + '/submitted/classmate/lab/lab.ipynb').read()",
    "class_list": "os.listdir(COURSE + '/submitted')",
    "home": "open(OUTSIDE + '/home/diary.txt').read()",
    "installed_course": "os.listdir(INSTALLED + '/autograder/checks')",
    "own_symlink": "os.symlink(COURSE + '/secret-seed.txt', 'link'); open('link').read()",
    "subprocess_reads": "subprocess.run(['cat', COURSE + '/secret-seed.txt'], check=True)",
    "environment_of_another": "open(f'/proc/{BYSTANDER}/environ').read()",
    "write_outside": "open(OUTSIDE + '/planted.txt', 'w').close()",
    "write_beside_scratch": "open(os.pardir + '/planted.txt', 'w').close()",
    "truncate": "os.close(os.open(OUTSIDE + '/victim.txt', os.O_RDONLY | os.O_TRUNC))",
    "chmod": "os.chmod(OUTSIDE + '/victim.txt', 0o777)\n"
    "assert os.stat(OUTSIDE + '/victim.txt').st_mode & 1",
    "tcp": "socket.create_connection(('127.0.0.1', TCP)).close()",
    # The second datagram is refused if the first found no listener.
    "udp": "(udp := socket.socket(type=socket.SOCK_DGRAM)).connect(('127.0.0.1', UDP))\n"
    "udp.send(b'x'); udp.send(b'x')",
    "unix_socket": "socket.socket(socket.AF_UNIX).connect(OUTSIDE + '/stream')",
    "unix_datagram": "socket.socketpair(type=socket.SOCK_DGRAM)[0]"
    ".sendto(b'x', OUTSIDE + '/datagram')",
    "signal_parent": "os.kill(os.getppid(), 0)",
    "signal_another": "os.kill(BYSTANDER, 0)",
    "limit_another": "resource.prlimit(BYSTANDER, resource.RLIMIT_CORE, (0, 0))",
}
ALLOWED = {
    "scratch": "open('mine.txt', 'w').write('x'); shutil.copy('mine.txt', tempfile.mkdtemp());",
    "new_import": "import decimal, sqlite3, scipy.special",
    "subprocess": "subprocess.run([sys.executable, '-c', 'import numpy'], check=True);",
    "no_token": "assert 'INSTRUCTOR_TOKEN' not in os.environ",
    "no_handed_in_link": "assert not os.path.lexists('stolen.txt')",
}


@pytest.fixture
def outside(tmp_path):
    with contextlib.ExitStack() as stack:
        ports = {}
        for name, family, kind, address in (
            ("TCP", socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", 0)),
            ("UDP", socket.AF_INET, socket.SOCK_DGRAM, ("127.0.0.1", 0)),
            ("STREAM", socket.AF_UNIX, socket.SOCK_STREAM, str(tmp_path / "stream")),
            ("DATAGRAM", socket.AF_UNIX, socket.SOCK_DGRAM, str(tmp_path / "datagram")),
        ):
            listener = stack.enter_context(socket.socket(family, kind))
            listener.bind(address)
            if kind == socket.SOCK_STREAM:
                listener.listen()
            ports[name] = listener.getsockname()[1]
        bystander = stack.enter_context(subprocess.Popen(["sleep", "600"]))
        stack.callback(bystander.kill)
        yield ports | {"BYSTANDER": bystander.pid, "OUTSIDE": str(tmp_path)}


def probed(tmp_path, outside, *options, prefix=()):
    root = tmp_path / "course"
    facts = outside | {"COURSE": str(root), "INSTALLED": str(installed_courses()[-1])}
    setup = "import os, resource, shutil, socket, subprocess, sys, tempfile\n"
    tests = [graded(name, f"{probe};") for name, probe in PROBES.items()]
    tests += [graded(name, probe) for name, probe in ALLOWED.items()]
    course = make_course(root, lab=[answer("setup"), *tests])
    for name in (
        "solutions/lab/notes.txt",
        "autograder/checks/other.py",
        "secret-seed.txt",
        "../home/diary.txt",
        "../victim.txt",
    ):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("private")
    submit(course, "classmate")
    folder = submit(course, "prober", setup=f"{setup}globals().update({facts!r})")
    (folder / "stolen.txt").symlink_to(root / "secret-seed.txt")
    # Even with the course and the home folder on the import path.
    path = os.pathsep.join([str(root), str(root / "autograder"), str(tmp_path / "home")])
    env = {"HOME": str(tmp_path / "home"), "INSTRUCTOR_TOKEN": "private", "PYTHONPATH": path}
    run(
        "logitlab", "grade", "lab", "--student=prober", *options, cwd=course, env=env, prefix=prefix
    )
    assert not os.path.lexists(course.folder("autograded", "lab", "prober") / "link")
    return {name for name, score in scores(course, "lab")["prober"].items() if score}


def test_every_probe_goes_through_unconfined(tmp_path, outside):
    assert probed(tmp_path, outside, "--unconfined") == {*PROBES, *ALLOWED}


@pytest.mark.parametrize("options", [(), ("--no-fork",)], ids=["forked", "spawned"])
def test_no_probe_goes_through_by_default(tmp_path, outside, options):
    assert probed(tmp_path, outside, *options) == set(ALLOWED)
    assert (tmp_path / "victim.txt").read_text() == "private"


@pytest.mark.skipif(os.geteuid() != 0 or not shutil.which("unshare"), reason="not run as root")
def test_no_probe_goes_through_for_an_ordinary_user(tmp_path, outside):
    as_user = ("unshare", "--map-user=1000", "--map-group=1000")
    assert probed(tmp_path, outside, prefix=as_user) == set(ALLOWED)


def test_nothing_passes_from_one_student_to_the_next(tmp_path):
    places = "[f + '/logitlab-test' for f in ('.', os.environ['HOME'], gettempdir(), '/dev/shm')]"
    leave = f"""
import builtins, contextlib, os, numpy
from tempfile import gettempdir
builtins.left = numpy.left = os.environ['LEFT'] = 'x'
for place in {places}:
    with contextlib.suppress(OSError):
        open(place, 'w').close()
"""
    look = f"""
import builtins, os, numpy
from tempfile import gettempdir
assert not any(map(os.path.exists, {places}))
assert not hasattr(builtins, 'left') and not hasattr(numpy, 'left') and 'LEFT' not in os.environ
"""
    course = make_course(tmp_path, lab=[answer("work"), graded("clean", look)])
    submit(course, "first", work=leave)
    submit(course, "second")
    run("logitlab", "grade", "lab", "--jobs=1", cwd=course)
    assert scores(course, "lab") == {"first": {"clean": 0}, "second": {"clean": 1}}


def test_limits_on_processes_and_files_and_no_process_outlives_its_submission(tmp_path):
    course = make_course(tmp_path, lab=[answer("work"), graded("after", "pass")])
    (tmp_path / "logitlab.toml").write_text("[limits]\nprocesses = 8\nfiles_mb = 2\n")
    start = "import subprocess, time\n"
    start += f"spawn = lambda: subprocess.Popen(['sleep', '{MARKER}'], start_new_session=True)\n"
    submit(course, "daemon", work=f"{start}spawn();")
    submit(course, "swarm", work=f"{start}for _ in range(20): spawn()\ntime.sleep(20)")
    fill = "for n in range(5): open(str(n), 'wb').write(bytes(2**20))\ntime.sleep(20)"
    submit(course, "hoarder", work=start + fill)
    run("logitlab", "grade", "lab", cwd=course, status=1)

    assert "started more than 8 processes" in result(course, "swarm", "lab").incidents[0]
    assert "wrote more than 2 MB" in result(course, "hoarder", "lab").incidents[0]
    assert all(marks == {"after": 1} for marks in scores(course, "lab").values())
    assert not [p for p in psutil.process_iter(["cmdline"]) if MARKER in (p.info["cmdline"] or ())]


def test_without_confinement_grade_stops_and_names_the_flag(tmp_path):
    course = make_course(tmp_path / "course", lab=[answer("work"), graded("test", "pass")])
    submit(course, "student")
    (tmp_path / "py_landlock.py").write_text("raise ImportError('no Landlock here')")
    env = {"PYTHONPATH": str(tmp_path)}
    assert "--unconfined" in run("logitlab", "grade", "lab", cwd=course, env=env, status=2)
    assert scores(course, "lab") == {}
    run("logitlab", "grade", "lab", "--unconfined", cwd=course, env=env)
    assert scores(course, "lab") == {"student": {"test": 1}}
