"""Keeping a check and the notebook around it from disturbing each other."""

import contextlib
import random
import sys
import warnings
from collections.abc import Iterator

import numpy as np


@contextlib.contextmanager
def silence() -> Iterator[None]:
    """Nothing that is printed, logged, displayed or drawn comes out.

    Under nbgrader any stderr would cost every mark, and any output could show a hidden input.
    """
    with contextlib.ExitStack() as restore:
        # On the streams themselves, since a log handler or the student may hold on to one.
        for stream in {sys.stdout, sys.stderr} - {None}:
            _replace(restore, stream, "write", len)
        ipython = sys.modules.get("IPython")
        if shell := ipython and ipython.get_ipython():
            for method in ("publish", "clear_output"):
                _replace(restore, shell.display_pub, method, lambda *args, **kwargs: None)
        restore.callback(_close_figures, _figures())
        restore.enter_context(warnings.catch_warnings(action="ignore"))
        restore.enter_context(np.errstate(all="ignore"))
        yield


def seed_everything() -> None:
    random.seed(0)
    np.random.seed(0)
    # An unseeded `default_rng()` takes its entropy from here.
    vars(np.random.bit_generator)["randbits"] = random.getrandbits
    if torch := sys.modules.get("torch"):
        torch.default_generator.manual_seed(0)


@contextlib.contextmanager
def repeatable() -> Iterator[None]:
    """The same answer gets the same verdict, and the notebook's own random streams carry on."""
    with contextlib.ExitStack() as restore:
        _replace(restore, np.random.bit_generator, "randbits", random.getrandbits)
        restore.callback(random.setstate, random.getstate())
        restore.callback(np.random.set_state, np.random.get_state())
        if torch := sys.modules.get("torch"):
            restore.callback(torch.set_rng_state, torch.get_rng_state())
            restore.enter_context(torch.enable_grad())
        seed_everything()
        yield


def _replace(restore: contextlib.ExitStack, owner: object, name: str, value: object) -> None:
    own = vars(owner)
    if name in own:
        restore.callback(own.__setitem__, name, own[name])
    else:
        restore.callback(own.pop, name, None)
    own[name] = value


def _figures() -> set[int]:
    pyplot = sys.modules.get("matplotlib.pyplot")
    return set(pyplot.get_fignums()) if pyplot else set()


def _close_figures(keep: set[int]) -> None:
    for number in _figures() - keep:
        sys.modules["matplotlib.pyplot"].close(number)
