"""`python -m logitlab.gradescope ROOT`, as `run_autograder` calls it."""

import sys
from pathlib import Path

from logitlab.errors import UserError
from logitlab.gradescope.harness import run

try:
    run(Path(sys.argv[1]).resolve())
except UserError as error:
    sys.exit(f"Error: {error}")
