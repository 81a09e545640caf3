"""A one-notebook course, with marks put straight into its gradebook."""

import csv
import io
import warnings
import zipfile

from labkit import plain
from logitlab.course import submission
from logitlab.course.gradebook import open_gradebook
from logitlab.course.layout import Course
from logitlab.course.results import RESULT_FILE, Result
from logitlab.files import write_atomically
from logitlab.lms.collect import collect
from logitlab.lms.sheets import write_grades
from logitlab.lms.standing import standings

LAB = "01-lab"
MASTER = f"{LAB}.ipynb"


def zipped(files, date=(2025, 9, 21, 9, 0, 0)):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in files.items():
            member = zipfile.ZipInfo(name, date) if isinstance(name, str) else name
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return data.getvalue()


class Classroom:
    def __init__(self, folder):
        self.folder, self.root = folder, folder / "course"
        write_atomically(self.root / "source" / LAB / MASTER, "{}")
        write_atomically(self.root / "source/02-next/02-next.ipynb", "{}")

    @property
    def course(self):
        return Course.open(self.root)

    def write(self, name, content):
        write_atomically(self.root / name, content)
        return self.root / name

    def collect(self, files, **options):
        write_atomically(self.folder / "download.zip", zipped(files, **options))
        return collect(self.course, LAB, self.folder / "download.zip")

    def work(self):
        """Each student's visible files."""
        course = self.course
        return {
            student: {
                name: path.read_text()
                for name, path in submission.files(course, LAB, student).items()
                if not name.startswith(".")
            }
            for student in course.students(LAB)
        }

    def grade(self, student, auto=6, manual=4, comment=None, status="graded"):
        course = self.course
        with open_gradebook(course) as gradebook:
            gradebook.update_or_create_student(student)
            with warnings.catch_warnings(action="ignore"):  # SQLAlchemy's, about nbgrader
                gradebook.update_or_create_submission(LAB, student)
            code, essay = (gradebook.find_grade(c, LAB, LAB, student) for c in ("code", "essay"))
            code.auto_score, code.needs_manual_grade = auto, False
            essay.manual_score, essay.needs_manual_grade = manual, manual is None
            gradebook.find_comment("essay", LAB, LAB, student).manual_comment = comment
            gradebook.db.commit()
        source = {"submission": submission.digest(course, LAB, student)}
        result = Result(student, status, "not a notebook", graded_from=source)
        folder = course.folder("autograded", LAB, student)
        write_atomically(folder / RESULT_FILE, plain.dumps(result))

    def hand_in(self, files):
        for student in self.collect(files).students:
            self.grade(student)

    def standings(self, roster=None):
        return {one.student: one for one in standings(self.course, LAB, roster)}

    def sheet(self, to, roster=None):
        course = self.course
        path = write_grades(course, LAB, standings(course, LAB, roster), to, roster)
        with path.open(encoding="utf-8", newline="") as file:
            return list(csv.reader(file))


def new_gradebook(room):
    with open_gradebook(room.course) as gradebook:
        gradebook.add_assignment(LAB)
        gradebook.add_notebook(LAB, LAB)
        gradebook.add_grade_cell("code", LAB, LAB, max_score=6, cell_type="code")
        gradebook.add_grade_cell("essay", LAB, LAB, max_score=4, cell_type="markdown")
        gradebook.add_solution_cell("essay", LAB, LAB)
    return (room.root / "gradebook.db").read_bytes()
