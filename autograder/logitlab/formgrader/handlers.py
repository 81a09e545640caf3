"""The formgrader's pages that we answer in its place. All its other pages stay as they are."""

import asyncio
import functools
import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any
from urllib.parse import quote

from jupyter_server.utils import url_path_join
from nbgrader.server_extensions.formgrader import apihandlers, base, handlers
from tornado import web
from tornado.routing import PathMatches, Rule

from logitlab.formgrader.page import MarkingExporter

_exporter = functools.lru_cache(maxsize=1)(MarkingExporter)  # its templates are slow to compile


def add_routes(app: web.Application) -> None:
    """Put ours before the formgrader's own, which may or may not have been added yet."""
    if app.settings.get("logitlab_routes"):
        return
    app.settings["logitlab_routes"] = True
    ours = {
        handlers.SubmissionHandler: Submission,
        handlers.SubmissionFilesHandler: SubmissionFiles,
        handlers.ManageStudentsAssignmentsHandler: StudentAssignments,
        handlers.ManageStudentNotebookSubmissionsHandler: StudentNotebooks,
        apihandlers.AutogradeHandler: Autograde,
    }
    routes: list[tuple[Any, ...]] = [(r"/formgrader/static/js/utils\.js", Utilities)]
    routes += [  # every one, because their patterns overlap and the first match wins
        (pattern, ours.get(handler, handler), *arguments)
        for pattern, handler, *arguments in handlers.default_handlers + apihandlers.default_handlers
    ]
    app.default_router.rules[:0] = [
        app.wildcard_router.process_rule(
            Rule(PathMatches(url_path_join(app.settings["base_url"], pattern)), *target)
        )
        for pattern, *target in routes
    ]


class Submission(handlers.SubmissionHandler):  # type: ignore[misc]
    @property
    def exporter(self) -> MarkingExporter:
        exporter = _exporter(self.coursedir)
        self.add_header("Content-Security-Policy", exporter.next_policy())
        return exporter


class SubmissionFiles(handlers.SubmissionFilesHandler):  # type: ignore[misc]
    """A page or an SVG picture that a student handed in runs nothing when it is opened."""

    def set_extra_headers(self, path: str) -> None:
        self.add_header("Content-Security-Policy", "sandbox")


class _QuotedId(base.BaseHandler):  # type: ignore[misc]
    """nbgrader writes the id unescaped into markup and into a script that makes URLs of it."""

    def render(self, name: str, **values: Any) -> Any:
        for key in values.keys() & {"student_id", "assignment_id"}:
            values[key] = re.sub(r'[<>"&\\#?%\n\r]', lambda sign: quote(sign[0]), values[key])
        return super().render(name, **values)


class StudentAssignments(_QuotedId, handlers.ManageStudentsAssignmentsHandler):  # type: ignore[misc]
    pass


class StudentNotebooks(_QuotedId, handlers.ManageStudentNotebookSubmissionsHandler):  # type: ignore[misc]
    pass


class Utilities(web.RequestHandler):
    def get(self) -> None:
        self.set_header("Content-Type", "text/javascript; charset=utf-8")
        self.write(Path(handlers.static_path, "js", "utils.js").read_bytes())
        self.write(Path(__file__).with_name("dialogs.js").read_bytes())


class Autograde(apihandlers.AutogradeHandler):  # type: ignore[misc]
    @web.authenticated
    @base.check_xsrf  # type: ignore[untyped-decorator]
    @base.check_notebook_dir  # type: ignore[untyped-decorator]
    async def post(self, assignment: str, student: str) -> None:
        if not self.settings["nbgrader_formgrader"].config.Logitlab.get("autograde_button"):
            super().post(assignment, student)  # one server may hold other courses too
            return
        command = [sys.executable, "-P", "-m", "logitlab", "grade", "--force"]
        command += [f"--student={student}", f"--course={self.coursedir.root}", "--", assignment]
        ran = await asyncio.to_thread(
            subprocess.run,
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.write(json.dumps({"success": ran.returncode == 0, "log": ran.stdout}))
