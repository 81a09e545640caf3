"""A marker's round trip through the formgrader, in Chromium."""

import json
import secrets
import shutil
import subprocess
import sys
import time
from urllib.parse import quote

import pytest
from courses import ASSIGNMENT, ENVIRONMENT, copy_course, hand_in, master, result, solved
from nbgrader.apps import AutogradeApp, NbGraderApp
from nbgrader.coursedir import CourseDirectory

from logitlab.course.gradebook import open_gradebook

CHROMIUM = shutil.which("chromium")
if not CHROMIUM:
    pytest.skip("there is no chromium on PATH", allow_module_level=True)
playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect

RUN = "localStorage.ran=1"  # every page of the server shares this
STUDENT = f'";{RUN};"<img src=x onerror={RUN}>'
ANSWER = rf"""The logarithm turns $\prod_n p_n$ into a sum, and $a<b$ gives $\log a<\log b$:

$$\begin{{aligned}} L &= -\sum_n \log p_n \\ &= \sum_n \ell(\mathbf{{w}}^\top x_n) \end{{aligned}}$$

<script>{RUN}</script><img src=x onerror="{RUN}"><svg onload="{RUN}"></svg></div></div>
<iframe srcdoc="<script>{RUN}</script>"></iframe><input class="score" id="step_size">

[one](javascript:{RUN}) <a href="javascript:{RUN}">two</a> $\href{{javascript:{RUN}}}{{three}}$
$\text{{<img src=x onerror={RUN}>}}$ That is all."""
OUTPUTS = f"""
from IPython.display import display
for kind, data in {{
    "text/html": "<b>Bold output</b><img src=x onerror={RUN}>",
    "text/markdown": "<script>{RUN}</script>",
    "text/latex": "<script>{RUN}</script>",
    "application/javascript": "{RUN}",
    "image/svg+xml": "<svg xmlns='http://www.w3.org/2000/svg' height='9' onload='{RUN}'/>",
    "image/png": '" onerror="{RUN}',
}}.items():
    display({{kind: data}}, raw=True)
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = copy_course(tmp_path_factory.mktemp("course"), ASSIGNMENT)
    accuracy = master(ASSIGNMENT).reference.solution("accuracy") + OUTPUTS
    notebook = solved(course, accuracy=accuracy, loss_argument=ANSWER)
    folder = hand_in(course, ASSIGNMENT, STUDENT, notebook).parent
    (folder / "page.html").write_text(f"<p>Handed in</p><script>{RUN}</script>")
    return course


@pytest.fixture(scope="module")
def server(course, tmp_path_factory):
    home, token = tmp_path_factory.mktemp("jupyter"), secrets.token_hex()
    environment = ENVIRONMENT | {f"JUPYTER_{kind}_DIR": str(home) for kind in ("CONFIG", "RUNTIME")}
    command = [sys.executable, "-m", "jupyter_server", "--ip=127.0.0.1", "--port=0", "--allow-root"]
    command += ["--ServerApp.base_url=/user/marker/", f"--IdentityProvider.token={token}"]
    unused = "jupyter_lsp jupyter_server_terminals jupyterlab jupyterlab_jupytext notebook"
    command += [f"--ServerApp.jpserver_extensions={dict.fromkeys(unused.split(), False)}"]
    with subprocess.Popen(command, cwd=course.root, env=environment) as process:
        try:
            while not list(home.glob("jpserver-*-open.html")):
                assert process.poll() is None
                time.sleep(0.1)
            url = json.loads(next(home.glob("jpserver-*.json")).read_text())["url"]
            yield f"{url}formgrader", token
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def page(server):
    """Logged in, with the submission graded by the button."""
    url, token = server
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu"])
        page = browser.new_context(base_url=f"{url}/").new_page()
        page.goto(f"gradebook?token={token}")
        assert "Graded 1 submission" in press_autograde(page)
        yield page
        browser.close()


def press_autograde(page):
    page.goto(f"manage_submissions/{ASSIGNMENT}")
    page.click("td.autograde a")
    return page.inner_text(".modal pre", timeout=120_000)


def open_submission(page):
    if page.locator("#sigmoid_test").count():
        return
    page.goto(f"gradebook/{ASSIGNMENT}/{ASSIGNMENT}")
    page.click("text=Submission #1")
    expect(page.locator("#sigmoid_test")).to_have_attribute("placeholder", "2")


def question(page, name):
    return page.locator(".nbgrader_cell", has=page.locator(f"#{name}-comment"))


def test_the_rubric_is_beside_the_answer_and_not_stored(course, page):
    open_submission(page)
    answer = question(page, "loss_argument").locator(".panel-body")
    model = question(page, "loss_argument").locator(".model-answer")
    expect(model).to_contain_text("Rubric. 1 point")
    assert model.bounding_box()["y"] == answer.bounding_box()["y"]
    assert model.locator("math").count() > 0
    assert answer.locator("math mtable mtr").count() == 2

    folder = course.folder("autograded", ASSIGNMENT, STUDENT)
    assert not any(b"Rubric." in path.read_bytes() for path in folder.iterdir())
    stored = json.loads((folder / f"{ASSIGNMENT}.ipynb").read_text())
    assert ANSWER in [cell["source"] for cell in stored["cells"]]


def test_verdict_boxes_keep_their_look(page):
    open_submission(page)
    box = page.locator(".output_subarea > div", has_text="gradient_formula passes")
    expect(box).to_have_css("border-left-color", "rgb(0, 158, 115)")
    assert box.locator("math").count() == 1


def test_a_mark_and_a_comment_outlive_a_regrade(course, page):
    open_submission(page)
    expect(page.locator(".score.needs_manual_grade")).to_have_id("loss_argument")  # not the blanks
    for field, text in (("#loss_argument", "2.5"), ("#loss_argument-comment", "Say why.")):
        with page.expect_response(lambda response: response.request.method == "PUT"):
            page.fill(field, text)
            page.locator(field).blur()

    assert "Graded 1 submission" in press_autograde(page)
    full_marks = result(course, STUDENT).max_auto_score
    with open_gradebook(course) as gradebook:
        place = ("loss_argument", ASSIGNMENT, ASSIGNMENT, STUDENT)
        assert gradebook.find_comment(*place).comment == "Say why."
        submission = gradebook.find_submission(ASSIGNMENT, STUDENT)
        assert submission.score == full_marks + 2.5
        assert not submission.needs_manual_grade


def test_nothing_from_a_student_runs(page):
    open_submission(page)
    expect(question(page, "loss_argument")).to_contain_text("That is all.")
    expect(page.locator("b", has_text="Bold output")).to_be_visible()
    # The page's policy would stop these too, so look for them as well as for their effect.
    active = "script, iframe, svg, [onerror], [onload], [href^=javascript], .rendered_html input"
    assert page.locator("#notebook").locator(active).count() == 0
    page.evaluate("run => $('<img src=x>').attr('onerror', run).appendTo('body')", RUN)
    page.click(".glyphicon.name-hidden")
    expect(page.locator("a.name-shown")).to_have_text(STUDENT)
    expect(page.locator("a.name-shown")).to_be_visible()

    page.goto(page.url.partition("?")[0] + "page.html")
    expect(page.locator("p")).to_have_text("Handed in")
    student = f"manage_students/{quote(STUDENT)}"
    for path in ("manage_students", student, f"{student}/{ASSIGNMENT}"):
        page.goto(path)
        expect(page.locator("#main-table a").first).to_be_visible()

    page.goto(f"manage_submissions/{ASSIGNMENT}")
    page.route("**/autograde", lambda route: route.abort(), times=1)
    page.click("td.autograde a")
    expect(page.locator("#error-modal")).to_contain_text(STUDENT)
    assert page.evaluate("localStorage.ran") is None


def test_the_button_needs_a_login(server, page):
    visitor = page.context.browser.new_context()
    url = f"{server[0]}/api/submission/{ASSIGNMENT}/{quote(STUDENT)}/autograde"
    assert visitor.request.post(url).status == 403


def test_the_command_line_autograder_stays_stock(course):
    app = AutogradeApp(parent=NbGraderApp(config=course.config))
    assert {"labkit", "logitlab-*.json"} < set(CourseDirectory(parent=app).ignore)
    assert not app.config.Autograde
    assert not app.config.HTMLExporter
