"""The `logitlab` command. Each command imports what it needs when it runs, so --help is quick."""

import gc
import os
import sys

from logitlab.errors import UserError
from logitlab.running.threads import ONE_THREAD

BAD_INPUT = 2


def main() -> None:
    os.environ.update(ONE_THREAD)
    gc.set_threshold(50_000)  # importing nbgrader makes many objects, and little garbage
    # jsonschema would spend over a second compiling this grammar of IRIs, which nothing here uses.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    from logitlab.cli.commands import app

    try:
        app(prog_name="logitlab")
    except (UserError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(BAD_INPUT)
    finally:
        gc.freeze()  # or Python would go through them all once more as it exits
