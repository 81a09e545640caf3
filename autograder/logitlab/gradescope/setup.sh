#!/usr/bin/env bash
# Gradescope runs this once, from /autograder/source, to build its image.
set -euo pipefail
umask 022
source=$(cd "$(dirname "$0")" && pwd)
[ -d "$source/packages" ] || source=/autograder/source  # it was run from a copy
runtime=$(dirname "$source")/runtime

if ! uv=$(command -v uv); then
    python3 -m pip --version || { apt-get update && apt-get install -y python3-pip; }
    python3 -m pip install --target "$runtime/tools" uv
    uv=$runtime/tools/bin/uv
fi

# Ubuntu 22.04 has Python 3.10, so uv fetches the course's version if the system lacks it.
# Student code may run as another user, who could not read a Python in root's home folder.
export UV_PYTHON_INSTALL_DIR=$runtime/python UV_NO_CACHE=1 UV_COMPILE_BYTECODE=1
PATH=/usr/local/bin:/usr/bin:/bin "$uv" venv --python "$(cat "$source/python-version")" "$runtime/venv"
python=$runtime/venv/bin/python
"$uv" pip install --python "$python" --torch-backend cpu --requirement "$source/requirements.txt"

library=$("$python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
cp -R --no-preserve=mode "$source/packages/." "$library"

# A broken image should fail now, not at the first upload. This also caches the list of fonts.
"$python" -I -c 'import logitlab.gradescope.harness, logitlab.running.confine, matplotlib.pyplot'
