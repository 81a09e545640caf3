"""Whether an assignment runs in this Python, or needs a kernel of its own."""

import shutil
import sys
from pathlib import Path
from typing import Any

from logitlab.course.layout import Course
from logitlab.course.master import read_notebook
from logitlab.errors import UserError

DEFAULT_KERNEL = "python3"


def foreign_kernel(course: Course, assignment: str) -> dict[str, Any] | None:
    """The spec of the masters' kernel, if it is another language or another Python."""
    specs = [read_notebook(p)["metadata"].get("kernelspec", {}) for p in course.masters(assignment)]
    names = {spec.get("name", DEFAULT_KERNEL) for spec in specs}
    is_python = all(spec.get("language", "python").lower() == "python" for spec in specs)
    if is_python and (names == {DEFAULT_KERNEL} or course.checks(assignment).is_file()):
        return None
    if len(names) > 1 and not is_python:
        raise UserError(f"The notebooks of {assignment} must share one kernel: {sorted(names)}.")
    from jupyter_client.kernelspec import KernelSpecManager, NoSuchKernel

    try:
        spec = KernelSpecManager().get_kernel_spec(name := min(names))
    except NoSuchKernel:
        if is_python:
            return None
        raise UserError(f"{assignment} needs the kernel {name}, which is not installed.") from None
    program = Path(shutil.which(spec.argv[0]) or spec.argv[0])
    if is_python and (len(names) > 1 or program.parent == Path(sys.executable).parent):
        return None
    argv = [str(program), *spec.argv[1:]]
    return dict(spec.to_dict()) | {"argv": argv, "resource_dir": spec.resource_dir}
