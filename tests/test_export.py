"""`logitlab export`, on our own course and on a plain nbgrader one."""

import csv
import json
import shutil
import sqlite3
import zipfile

import pytest
from bs4 import BeautifulSoup
from courses import ASSIGNMENT, ENVIRONMENT, copy_course, hand_in, solved, variant
from hypothesis import given, settings
from hypothesis import strategies as st
from nbformat import v4
from nbgrader.apps import NbGraderAPI
from nbgrader.auth import Authenticator
from nbgrader.converters import Autograde
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange import ExchangeFactory
from typer.testing import CliRunner

from logitlab.cli.commands import app
from logitlab.course.gradebook import open_gradebook
from logitlab.course.layout import Course
from logitlab.course.master import read_notebook
from logitlab.reports import markup

pytestmark = pytest.mark.filterwarnings("ignore::sqlalchemy.exc.SAWarning")  # nbgrader's own

PIXEL = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg=="
)
SECRETS = ("4242", "8484", "SECRET", "SOLUTION")
CONFIG = """
c.CourseDirectory.course_id = "plain"
c.ClearHiddenTests.begin_test_delimeter = "HIDE FROM"
c.ClearHiddenTests.end_test_delimeter = "HIDE UNTIL"
"""
TEST = """assert double(1) == 2
# HIDE FROM
print("SECRET print")
assert double(4242) == 8484, "SECRET message"
# HIDE UNTIL"""
RIGHT = "def double(x):\n    return x + x"
SPY = """seen = []
def double(x):
    seen.append(x)
    if x > 1:
        raise type(f"E{x}", (Exception,), {})(x)
    return 2
from IPython.display import HTML, display
display(HTML("<b onclick='alert(1)'>early output</b><script>alert(1)</script>"))"""
WRITTEN = r"""**Bold** $\frac{a}{b}$ <script>alert(1)</script> [link](javascript:alert(1))
$\text{</math><img src=x onerror=alert(1)>}$ $\href{javascript:alert(1)}{x}$
![far](https://example.invalid/a.png) ![near](attachment:a.png) ![up](../../../source/ps/a.png)"""


def labelled(cell, name, points=None, **roles):
    roles = {"grade": False, "solution": False, "locked": False, "task": False} | roles
    cell.metadata.nbgrader = roles | {"grade_id": name, "schema_version": 3}
    if points:
        cell.metadata.nbgrader["points"] = points
    return cell


def notebook(*cells):
    kernel = {"name": "python3", "language": "python", "display_name": "Python"}
    return v4.new_notebook(cells=list(cells), metadata={"kernelspec": kernel})


def logitlab(course, *arguments, status=0):
    done = CliRunner().invoke(app, [*arguments, "--course", str(course.root)])
    assert done.exit_code == status, (done.output, done.exception)
    return done.output


def html(course, student, name="one", assignment="ps"):
    return (course.folder("feedback", assignment, student) / f"{name}.html").read_text("utf-8")


def words(page):
    return " ".join(BeautifulSoup(page, "html.parser").main.get_text().split())


def grades(course, assignment="ps"):
    with (course.exports(assignment) / "grades.csv").open() as file:
        return {row["student_id"]: row for row in csv.DictReader(file)}


def assert_inert(page):
    for tag in BeautifulSoup(page, "html.parser").find_all():
        assert tag.name not in ("script", "iframe", "object", "embed", "link", "form", "svg")
        assert not [name for name in tag.attrs if name.startswith("on")]
        assert tag.get("src", "data:image/").startswith("data:image/")
        assert tag.get("href", "#").startswith(("#", "http", "mailto:"))


def answer(course, student, code, written="Because."):
    """Hand in both notebooks of the plain course."""
    one, two = (
        read_notebook(course.folder("release", "ps") / f"{n}.ipynb") for n in ("one", "two")
    )
    one["cells"][1]["source"] = code
    saved = v4.new_output("display_data", {"text/plain": "my saved output"})
    one["cells"].append(v4.new_code_cell("print(globals().get('seen'))", outputs=[saved]))
    two["cells"][0] |= {"source": written, "attachments": {"a.png": {"image/png": PIXEL}}}
    two["cells"].append(v4.new_markdown_cell("My work on the task."))
    hand_in(course, "ps", student, one, "one")
    hand_in(course, "ps", student, two, "two")


@pytest.fixture(scope="module", autouse=True)
def programs_on_the_path():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", ENVIRONMENT["PATH"])
        yield


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    root = tmp_path_factory.mktemp("plain")
    source = root / "source" / "ps"
    source.mkdir(parents=True)
    (root / "nbgrader_config.py").write_text(CONFIG)
    solution = "def double(x):\n    ### BEGIN SOLUTION\n    return 2 * x\n    ### END SOLUTION"
    one = notebook(
        v4.new_markdown_cell("Write <em>double</em>, so that $f(x) = x + x$."),
        labelled(v4.new_code_cell(solution), "double", solution=True),
        labelled(v4.new_code_cell(TEST), "doubles", 4, grade=True, locked=True),
    )
    task = "Discuss.\nBEGIN MARK SCHEME\nSECRET scheme\nEND MARK SCHEME"
    two = notebook(
        labelled(v4.new_markdown_cell("SECRET model answer"), "why", 3, grade=True, solution=True),
        labelled(v4.new_markdown_cell(task), "discuss", 3, task=True, locked=True),
    )
    for name, master in (("one", one), ("two", two)):
        (source / f"{name}.ipynb").write_text(json.dumps(master))
    course = Course.open(root)
    coursedir = CourseDirectory(config=course.config)
    assert NbGraderAPI(coursedir, config=course.config).generate_assignment("ps")["success"]
    answer(course, "right", RIGHT, WRITTEN)
    answer(course, "spy", SPY)
    answer(course, "wrong", "def double(x):\n    return x")
    hand_in(course, "ps", "broken", "not a notebook", "one")
    logitlab(course, "grade", "ps", status=1)
    answer(course, "stock", SPY)
    coursedir.assignment_id, coursedir.student_id = "ps", "stock"
    Autograde(coursedir=coursedir, config=course.config).start()
    with open_gradebook(course) as gradebook:
        gradebook.add_student("absent")
    logitlab(course, "export", "ps")
    return course


@pytest.fixture
def course(graded, tmp_path):
    return Course.open(shutil.copytree(graded.root, tmp_path / "course"))


def mark_by_hand(course, student):
    with open_gradebook(course) as gradebook:
        for name, cell, score in (("one", "doubles", 3), ("two", "why", 2), ("two", "discuss", 3)):
            grade = gradebook.find_grade(cell, name, "ps", student)
            grade.manual_score, grade.needs_manual_grade = score, False
        gradebook.find_comment("double", "one", "ps", student).manual_comment = "Neat <b>code"
        gradebook.find_comment("why", "two", "ps", student).manual_comment = "Say more."
        gradebook.db.commit()


@pytest.mark.parametrize("student", ["right", "spy", "wrong", "stock", "broken"])
def test_no_page_holds_a_secret_or_a_script(graded, student):
    for name in ("one", "two"):
        page = html(graded, student, name)
        assert not [secret for secret in SECRETS if secret in page]
        assert "default-src 'none'" in page
        assert_inert(page)


@pytest.mark.parametrize("student", ["spy", "stock"])
def test_what_a_spy_printed_gives_way_to_what_they_saved(graded, student):
    assert "[1, 4242]" in (graded.folder("autograded", "ps", student) / "one.ipynb").read_text()
    text = words(html(graded, student))
    assert "Output as you saved it my saved output" in text
    assert "An error stopped this test, at: raise type(" in text


@pytest.mark.parametrize("lost", ["release", "nbgrader_config.py"])
def test_the_release_and_the_delimiters_each_suffice_to_hide_tests(course, lost):
    (course.root / lost).rename(course.root / "aside")
    logitlab(Course.open(course.root), "export", "ps")
    assert not [secret for secret in SECRETS if secret in html(course, "spy")]


def test_output_from_before_the_hidden_tests_is_shown_if_the_code_was_confined(graded):
    assert "<b>early output</b>" in html(graded, "spy")
    assert "<b>early output</b>" not in html(graded, "stock")


def test_a_visible_failure_is_pointed_at(graded):
    text = words(html(graded, "wrong"))
    assert "AssertionError stopped this test, at: assert double(1) == 2" in text


def test_questions_and_written_answers_are_typeset(graded):
    assert "<em>double</em>" in html(graded, "right")
    page = html(graded, "right", "two")
    for shown in ("<strong>Bold</strong>", "<mfrac>", "&lt;script&gt;", f"base64,{PIXEL}"):
        assert shown in page
    task = BeautifulSoup(page, "html.parser").find(id="part-2").get_text()
    assert "Discuss." in task and "My work on the task." in task


def test_only_marked_work_has_a_final_score(course):
    assert "not your final score. Answers worth 6 points" in words(html(course, "right"))
    mark_by_hand(course, "right")
    with open_gradebook(course) as gradebook:
        gradebook.add_student("ill")
    (course.root / "logitlab.toml").write_text('[assignments.ps]\nexcused = ["ill"]\n')
    said = logitlab(course, "export", "ps")
    for line in ("marking (3): spy, stock, wrong", "Missing (1): absent", "Excused (1): ill"):
        assert line in said
    assert "Unreadable (1): broken" in said
    assert {s: row["score"] for s, row in grades(course).items() if row["score"]} == {"right": "8"}
    text = words(html(course, "right"))
    assert "8 / 10" in text and "A marker changed this score" in text and "Neat <b>code" in text
    assert "Say more." in html(course, "right", "two")


def test_an_unreadable_submission_is_told_why(graded):
    assert grades(graded)["broken"]["note"].replace("`", "") in words(html(graded, "broken"))


def test_the_zip_holds_the_pages(graded):
    with zipfile.ZipFile(graded.exports("ps") / "feedback.zip") as archive:
        assert len(archive.namelist()) == 10
        assert archive.read("spy/two.html").decode() == html(graded, "spy", "two")


def test_the_report_groups_plain_failures_and_names_who_needs_attention(graded):
    text = words((graded.exports("ps") / "report.html").read_text("utf-8"))
    assert "one: doubles: 2 students spy, stock" in text and "E4242: 4242" in text
    assert "absent Missing" in text and "wrong Has 0% of the automatic marks" in text


def test_a_regrade_removes_only_what_it_puts_out_of_date(course):
    (handout := course.exports("ps") / "ps.zip").write_text("for students")
    same = logitlab(course, "grade", "ps", "--force", "--student", "right")
    assert "export" not in same and len(list(handout.parent.iterdir())) == 4
    answer(course, "wrong", RIGHT)
    said = logitlab(course, "grade", "ps", "--student", "wrong")
    assert "`logitlab export ps` again" in said
    assert list(handout.parent.iterdir()) == [handout]
    assert not list(course.folder("feedback", "ps", "wrong").glob("*.html"))
    assert html(course, "right")


def test_a_half_recorded_result_is_not_final(course):
    mark_by_hand(course, "right")
    with sqlite3.connect(course.root / "gradebook.db") as db:
        db.execute("UPDATE grade SET auto_score = 1 WHERE auto_score = 4")
    assert "Not graded (1): right" in logitlab(course, "export", "ps")
    assert grades(course)["right"]["score"] == ""
    assert not list(course.folder("feedback", "ps", "right").glob("*.html"))


def test_a_changed_master_is_told_but_an_upgrade_is_not(course):
    path = course.folder("autograded", "ps", "right") / "logitlab-result.json"
    path.write_text(path.read_text().replace('"grader":"', '"grader":"older'))
    assert "changed after" not in logitlab(course, "export", "ps")
    (course.folder("source", "ps") / "data.csv").write_text("1")
    assert "The master changed after 3" in logitlab(course, "export", "ps")
    assert "The master changed" in (course.exports("ps") / "report.html").read_text("utf-8")


def test_nbgrader_returns_the_pages_through_its_exchange(course, tmp_path):
    exchange, home = tmp_path / "exchange", tmp_path / "home"
    (exchange / "plain").mkdir(parents=True)
    shutil.copytree(course.folder("submitted", "ps", "right"), home / "ps")
    with (course.root / "nbgrader_config.py").open("a") as config:
        config.write(f"c.Exchange.root = {str(exchange)!r}\n")
    config = Course.open(course.root).config
    config.Exchange.update(cache=str(tmp_path / "cache"), assignment_dir=str(home))
    coursedir = CourseDirectory(config=config, assignment_id="ps")

    def nbgrader(step):
        make = getattr(ExchangeFactory(config=config), step)
        make(coursedir=coursedir, authenticator=Authenticator(), config=config).start()

    nbgrader("ReleaseAssignment")
    nbgrader("Submit")
    (student,) = (folder.name.split("+")[0] for folder in exchange.glob("plain/inbound/*"))
    logitlab(course, "grade", "ps", "--student", student)
    logitlab(course, "export", "ps")
    nbgrader("ReleaseFeedback")
    nbgrader("FetchFeedback")
    fetched = {path.stem: path.read_text("utf-8") for path in home.glob("ps/feedback/*/*.html")}
    assert fetched == {name: html(course, student, name) for name in ("one", "two")}


def test_declared_exercises_get_hints_and_unnamed_mistakes_are_grouped(tmp_path):
    course = copy_course(tmp_path, ASSIGNMENT)
    answers = {
        "named": variant("accuracy", "percentage"),
        "odd-1": "def accuracy(a, b):\n    return 7.25",
        "odd-2": "def accuracy(a, b):\n    return 29 / 4",
    }
    for student, source in answers.items():
        hand_in(course, ASSIGNMENT, student, solved(course, accuracy=source))
        (course.folder("submitted", ASSIGNMENT, student) / "timestamp.txt").write_text(
            "2025-01-02 12:00:00 UTC"
        )
    (tmp_path / "logitlab.toml").write_text(
        f'[assignments."{ASSIGNMENT}"]\ndue = "2025-01-01 18:00 UTC"\nlate.per_day = "2 points"\n'
    )
    logitlab(course, "grade", "02")
    logitlab(course, "export", "02")
    page = html(course, "named", ASSIGNMENT, ASSIGNMENT)
    text, row = words(page), grades(course, ASSIGNMENT)["named"]
    assert f"{row['score']} / {row['max_score']} {row['raw_score']} earned" in text
    assert "less a late penalty of 2" in text and "Hint. This is a percentage." in text
    assert "As read: <math" in page and "logitlab.kernel" not in text and "\\frac{1}" not in text
    report = words((course.exports(ASSIGNMENT) / "report.html").read_text("utf-8"))
    assert "accuracy · percentage" in report
    assert "accuracy: 2 students odd-1, odd-2" in report and "return 7.25" in report


PIECES = [
    *("$", "$$", "\n", "{", "}", "\\text{", "\\href{javascript:x}", "\\style{", '"', "'''", '"""'),
    *("<script>", "</math>", "<img src=x onerror=y>", "![a](", "[a](", "javascript:x", ")", "`"),
    *("\\begin{align}", "\\end{align}", "&#x3C;", "&", "<svg onload=x>", "x", " ", "\ud800", "\0"),
]


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join), st.booleans())
def test_any_text_stays_inert(text, allow_html):
    assert_inert(markup.prose(text, html=allow_html) + markup.mathematics(text))
    shown = BeautifulSoup(markup.code(text), "html.parser")
    assert {tag.name for tag in shown.find_all()} <= {"pre", "span"}
    assert shown.get_text().strip() == text.strip()
