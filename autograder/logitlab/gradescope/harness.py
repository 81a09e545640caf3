"""Grading the one submission in Gradescope's container."""

import json
import os
import stat
from dataclasses import replace
from pathlib import Path

from logitlab.errors import UserError
from logitlab.files import write_atomically
from logitlab.gradescope.bundle import Bundle, read_bundle
from logitlab.gradescope.results import as_results
from logitlab.grading.pool import Needs, open_pool
from logitlab.running.launch import require_confinement
from logitlab.running.messages import Setup

RUNTIME = "runtime"  # where setup.sh installs Python and the packages
NOBODY = 65534


def run(root: Path) -> None:
    """If this fails it leaves no results, which Gradescope reports as a failure, not a zero."""
    results = root / "results" / "results.json"
    results.parent.mkdir(exist_ok=True)
    results.unlink(missing_ok=True)
    bundle = read_bundle(root / "source")
    with open_pool(_protected(root, bundle), jobs=1) as pool:
        graded = pool.grade(bundle.plan, "", root / "submission")
    write_atomically(results, json.dumps(as_results(graded.result), indent=1))


def _protected(root: Path, bundle: Bundle) -> Needs:
    private = [path for path in root.iterdir() if path.name != RUNTIME]
    setup = Setup(bundle.preload, None, bundle.plan.limits.ceiling)
    try:
        require_confinement()
    except UserError:
        if os.geteuid() != 0:
            raise UserError(
                "Student code cannot be kept from the answers here: that needs Landlock, or root "
                "so as to run it as another user. Nothing was graded."
            ) from None
    else:
        print("Student code is confined by Landlock and seccomp.")
        return Needs(setup, private, confined=True, fork=True)
    root.chmod(0o755)
    for path in private:
        path.chmod(path.stat().st_mode & stat.S_IRWXU)
    print(f"There is no Landlock here, so student code runs as user {NOBODY}, under seccomp.")
    return Needs(replace(setup, user=NOBODY), private, confined=False, fork=True)
