"""Where things are in a course folder, as its `nbgrader_config.py` has them."""

import difflib
import glob
import importlib.metadata
import re
import secrets
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jupyter_core.paths import jupyter_config_path
from traitlets.config.loader import Config, PyFileConfigLoader

from logitlab.course.hooks import NBGRADER_IGNORES
from logitlab.errors import UserError

CONFIG_FILE = "nbgrader_config.py"
SEED_FILE = "secret-seed.txt"
CHECKS = Path("autograder/checks")


@dataclass(frozen=True)
class Course:
    """Reads nbgrader's settings without importing nbgrader, which takes over a second."""

    root: Path
    config: Config

    @classmethod
    def open(cls, folder: Path) -> "Course":
        folder = folder.resolve()
        config = Config()
        for place in (*reversed(jupyter_config_path()), str(folder)):
            if (path := Path(place, CONFIG_FILE)).is_file():
                try:
                    config.merge(PyFileConfigLoader(CONFIG_FILE, place).load_config())
                except Exception as error:
                    raise UserError(f"{path} does not run: {error!r}") from error
        course = cls((folder / config.CourseDirectory.get("root", ".")).resolve(), config)
        config.CourseDirectory.root = str(course.root)
        if not course.assignments():
            raise UserError(
                f"{folder} is not a course: it has no source/<assignment>/ with a notebook. "
                "Go to the course folder, pass --course, or make one with `logitlab init`."
            )
        return course

    def setting(self, name: str, default: Any) -> Any:
        """A `CourseDirectory` setting."""
        return self.config.CourseDirectory.get(name, default)

    def step(self, step: str) -> Path:
        """The top folder of one of nbgrader's steps, such as "submitted"."""
        return self.root / str(self.setting(f"{step}_directory", step))

    def folder(self, step: str, assignment: str, student: str = ".") -> Path:
        structure = self.setting(
            "directory_structure", "{nbgrader_step}/{student_id}/{assignment_id}"
        )
        step = self.setting(f"{step}_directory", step)
        return self.root / str(
            structure.format(nbgrader_step=step, student_id=student, assignment_id=assignment)
        )

    def assignments(self) -> list[str]:
        names = _names_matching(self.folder("source", "\0"))
        return [name for name in names if self.masters(name)]

    def students(self, assignment: str, step: str = "submitted") -> list[str]:
        excluded = self.setting("student_id_exclude", "").split(",")
        names = _names_matching(self.folder(step, assignment, "\0"))
        return [name for name in names if name not in excluded]

    def masters(self, assignment: str) -> list[Path]:
        return sorted(self.folder("source", assignment).glob("[!.]*.ipynb"))

    def find(self, typed: str) -> str:
        """The assignment meant by a name, its folder or the start of its name, such as `02`."""
        known, name = self.assignments(), Path(typed).name
        if name in known:
            return name
        starting = [other for other in known if other.lower().startswith(name.lower())]
        if len(starting) == 1:
            return starting[0]
        near = starting or difflib.get_close_matches(name, known, n=1) or known
        raise UserError(f"There is no assignment called {typed!r}. Try: {', '.join(near)}.")

    def checks(self, assignment: str) -> Path:
        """The module of hidden checks. A plain nbgrader assignment has none."""
        return self.root / CHECKS / f"{assignment}.py"

    def solutions(self, assignment: str) -> Path:
        return self.root / "solutions" / assignment

    def exports(self, assignment: str) -> Path:
        return self.root / "exports" / assignment

    def state(self) -> Path:
        """Caches and locks, made on first use. Nothing here is the only copy of anything."""
        (folder := self.root / ".logitlab").mkdir(mode=0o700, exist_ok=True)
        return folder

    @property
    def db_url(self) -> str:
        url = str(self.setting("db_url", "") or "sqlite:///gradebook.db")
        scheme, _, path = url.partition(":///")
        return f"sqlite:///{self.root / path}" if scheme == "sqlite" else url

    @property
    def ignored(self) -> list[str]:
        default = list(NBGRADER_IGNORES)
        setting = self.setting("ignore", default)
        return list(setting if isinstance(setting, list) else setting.get_value(default))

    def secret_seed(self) -> str:
        """The seed of the hidden inputs, made on first use."""
        path = self.root / SEED_FILE
        if not path.exists():
            path.touch(mode=0o600)
            path.write_text(secrets.token_hex(16) + "\n", encoding="utf-8")
        if not (seed := path.read_text(encoding="utf-8-sig").strip()):
            raise UserError(f"{path} is empty. Restore it, or delete it to get a new seed.")
        return seed


def installed_courses() -> list[Path]:
    """The copies of the course that came with the package: a checkout's own comes first."""
    checkout = Path(__file__).resolve().parents[3]
    files = importlib.metadata.files("logitlab") or []
    shared = [
        Path(str(file.locate())).resolve().parent for file in files if file.name == CONFIG_FILE
    ]
    return [folder for folder in (checkout, *shared) if (folder / CHECKS).is_dir()]


def _names_matching(pattern: Path) -> list[str]:
    """What stands in the place of the NUL in `pattern`, for each folder that exists."""
    before, _, after = str(pattern).partition("\0")
    name = re.compile(f"{re.escape(before)}(.+){re.escape(after)}")
    paths = glob.glob(f"{glob.escape(before)}*{glob.escape(after)}")  # noqa: PTH207
    return sorted(match[1] for path in paths if Path(path).is_dir() and (match := name.match(path)))
