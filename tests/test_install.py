"""The package, installed outside the checkout. Its libraries are borrowed from this venv."""

import site
import sysconfig
import venv

from courses import ASSIGNMENT, ROOT, run

from logitlab.course.layout import Course


def test_demo_and_init_work_from_a_wheel_without_pytorch(tmp_path):
    run("python", "-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT, cwd=tmp_path)
    home = tmp_path / "venv"
    venv.create(home, symlinks=True)
    python, packages = home / "bin/python", sysconfig.get_path("purelib", vars={"base": home})
    (wheel,) = tmp_path.glob("*.whl")
    run(
        "python",
        "-m",
        "pip",
        "--python",
        python,
        "install",
        "--no-deps",
        "--no-index",
        wheel,
        cwd=tmp_path,
    )
    borrow = f"{site.getsitepackages()[0]}\nimport sys; sys.modules['torch'] = None\n"
    (home / packages / "borrowed.pth").write_text(borrow)
    assert str(home) in run(python, "-c", "import logitlab; print(logitlab.__file__)", cwd=tmp_path)

    printed = run(home / "bin/logitlab", "demo", cwd=tmp_path)
    assert "Graded 30 submissions" in printed
    assert "Commonest mistakes" in printed
    demo = Course.open(tmp_path / "demo-course")
    assert (demo.exports(ASSIGNMENT) / "report.html").is_file()

    run(home / "bin/logitlab", "init", "mine", cwd=tmp_path)
    mine = Course.open(tmp_path / "mine")
    assert mine.assignments() == Course.open(ROOT).assignments()
    assert mine.secret_seed() != demo.secret_seed()
    assert (mine.folder("release", ASSIGNMENT) / "labkit/formulas/grammar.lark").is_file()
