"""From a declaration and a seed to numbers: inputs, right outputs and each mistake's outputs."""

import hashlib
import inspect
from dataclasses import replace
from types import SimpleNamespace
from typing import Any

import numpy as np

from labkit import frozen
from labkit.calling import Task, run
from labkit.compare import SameFormula
from labkit.judge import observe
from labkit.plain import as_array
from logitlab.declare.exercise import Exercise, Part
from logitlab.declare.formula import Formula
from logitlab.declare.reference import Namespace, Reference
from logitlab.declare.variants import WRONG, Variant
from logitlab.errors import UserError

PRACTICE_SEED = "practice"


def freeze(exercise: Exercise, reference: Reference, seed: str) -> frozen.Exercise:
    if isinstance(exercise, Formula):
        question = SameFormula(exercise.question(reference, generator(seed, exercise.name)))
        task = Task(exercise.name, [{}], is_function=False)
        only = frozen.Part("formula", 1.0, task, [frozen.Case(None)], question)
        return frozen.Exercise(exercise.name, [only])
    wrong = exercise.variants_of(*WRONG)
    namespaces = {variant.name: namespace_of(variant, exercise, reference) for variant in wrong}
    parts = []
    for declared, share in zip(exercise.parts, exercise.shares(), strict=True):
        rng = generator(seed, exercise.name, declared.name)
        part = _freeze_part(exercise.name, declared, share, reference.namespace, rng)
        mistakes = {
            # `where` quotes the mistake's code, which is close to the solution's.
            name: [replace(outcome, where="") for outcome in observe(part, run(part.task, space))]
            for name, space in namespaces.items()
        }
        parts.append(replace(part, mistakes=mistakes))
    return frozen.Exercise(exercise.name, parts, {variant.name: variant.hint for variant in wrong})


def namespace_of(variant: Variant, exercise: Exercise, reference: Reference) -> Namespace:
    source = variant.write(reference.solution(exercise.name))
    try:
        return reference.with_cell(source)
    except Exception as error:
        raise UserError(f"{variant.name!r} of {exercise.name} does not run: {error!r}") from error


def generator(*words: str) -> np.random.Generator:
    """Each part has its own stream, so that adding a part leaves the others' draws alone."""
    return np.random.default_rng(int.from_bytes(hashlib.sha256("/".join(words).encode()).digest()))


def _freeze_part(
    name: str, declared: Part, share: float, solution: Namespace, rng: np.random.Generator
) -> frozen.Part:
    ref = SimpleNamespace(**solution)
    draws = [draw for inputs in declared.inputs for draw in inputs.draw(rng, ref)]
    draws.sort(key=lambda draw: sum(map(_size, draw[0].values())))
    task = _task(name, solution[name], [inputs for inputs, _ in draws], declared)
    outcomes = run(task, solution)

    cases = []
    for (_, held_out), outcome in zip(draws, outcomes, strict=True):
        output = as_array(outcome.value) if declared.measure else None
        cases.append(frozen.Case(None, held_out, None if output is None else list(output.shape)))
    part = frozen.Part(
        declared.name, share, task, cases, declared.compare, declared.hint, declared.measure
    )

    seen = observe(part, outcomes)
    for outcome in seen:
        changed = outcome.changed and f"it changes `{outcome.changed}`"
        if problem := outcome.error or changed or (outcome.unfinished and "it is unfinished"):
            raise UserError(f"The solution of {name} fails on {declared.name!r}: {problem}")
    expected = zip(cases, seen, strict=True)
    return replace(part, cases=[replace(case, expected=got.value) for case, got in expected])


def _task(name: str, answer: Any, inputs: list[dict[str, Any]], declared: Part) -> Task:
    if not callable(answer) and not (declared.measure or declared.call):
        raise UserError(
            f"{name} is a value, so its practice cases would hold the answer itself. "
            "Give it a `measure` that tests what the value does."
        )
    if declared.call or not callable(answer):
        return Task(name, inputs, call=declared.call, is_function=callable(answer))
    # Required arguments go by position, so that a student may rename them.
    parameters = inspect.signature(answer).parameters
    if unknown := {key for given in inputs for key in given} - parameters.keys():
        raise UserError(f"{name} has no parameter called {min(unknown)!r}.")
    keywords = [
        key for key, p in parameters.items() if p.default is not p.empty or p.kind is p.KEYWORD_ONLY
    ]
    ordered = [{key: given[key] for key in parameters if key in given} for given in inputs]
    return Task(name, ordered, keywords)


def _size(value: Any) -> int:
    array = as_array(value)
    return 1 if array is None else array.size
