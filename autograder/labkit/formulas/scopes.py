"""How far each function, sum, slash and derivative reaches along a run of factors."""

from collections.abc import Callable

from .binders import Range, read_range
from .choices import Choices
from .limits import MAX_NESTING, TOO_DEEP, Budget, Unreadable
from .scripts import (
    POSTFIX,
    head,
    is_differential,
    split_scripts,
    tidy_script,
    variables,
    with_head,
)
from .syntax import NOTHING, Node, bare

_SLASH = r"It is unclear how much stands below this /. Write a/(bc), (a/b)c or \frac{a}{b}."
_ARGUMENT = "It is unclear where the argument of this function ends. Put it in brackets."
_LOG_POWER = r"Is this power inside the logarithm? Write \log(a^b) or (\log a)^b."
_INDEX = r"It is unclear which index this runs over. Name it, as in \sum_n."
_REACH = "It is unclear where this sum ends. Put what it adds up in brackets."
_DERIVATIVE = "It is unclear how much is differentiated. Put it in brackets."
_PREFIXES = ("function", "operator", "nabla")


class Scoper:
    """Rewrites "run" nodes as products, fractions, calls, sums and derivatives."""

    def __init__(self, is_index: Callable[[str], bool], choices: Choices, budget: Budget) -> None:
        self.is_index, self.choices, self.budget = is_index, choices, budget
        self.bound: list[str] = []
        self.prefixes = 0

    def read(self, node: Node) -> Node:
        if node.kind in _PREFIXES:
            raise Unreadable(f"Put {node.text} and its argument in braces here.", node.at)
        if not node.kids:
            return node
        self.budget.spend()
        if node.kind == "add":
            return self._terms(node.kids)
        if node.kind == "run":
            return self._product(list(node.kids), [])
        node = node.over(*map(self.read, node.kids))
        return tidy_script(node, self.is_index) if node.kind in POSTFIX else node

    def _terms(self, terms: tuple[Node, ...]) -> Node:
        runs: list[tuple[bool, list[Node]]] = []
        for term in terms:
            negative = term.kind == "negative"
            inner = term.kids[0] if negative else term
            run = list(inner.kids) if inner.kind == "run" else [inner]
            last = head(runs[-1][1][-1]) if runs else NOTHING
            if last.kind in _PREFIXES and (
                last.kind != "function" or last.text == "exp"
            ):  # \sum_n -y_n
                runs[-1][1].extend([Node("minus", "-", term.at)] * negative + run)
            else:
                runs.append((negative, run))
        later: list[Node] = []
        for negative, run in reversed(runs):  # from the right, so a sum can take later terms in
            term = self._product(run, later)
            later.insert(0, Node("negative", "", term.at, term) if negative else term)
        return _add(later)

    def _product(self, run: list[Node], later: list[Node]) -> Node:
        """Consume `run`. Each factor of a product is wrapped in the joint that precedes it."""
        factors: list[Node] = []
        while run:
            joint = run.pop(0) if run[0].kind == "joint" else Node("joint", "", run[0].at)
            if joint.text == "/" and factors:
                fraction = self._divide(_multiply(factors), joint, run)
                factors = [Node("joint", "", joint.at, fraction)]
            else:
                factors.append(joint.over(self._operand(run, later, joint)))
        return _multiply(factors)

    def _divide(self, above: Node, slash: Node, run: list[Node]) -> Node:
        below = self._operand(run, [], slash)
        # 1/2 x is a half of x, and 1/N Σ a mean. With a/bc there is no such rule.
        spaced = bool(run) and head(run[0]).at > below.at + len(below.text)
        coefficient = above.kind == below.kind == "number" and spaced
        if not coefficient and _adjoins(run, "operator") and self.choices.open(_SLASH, slash.at):
            wide = self._adjoining(below, run, "operator")
            return Node("fraction", "wide", slash.at, above, wide)
        return Node("fraction", "", slash.at, above, below)

    def _adjoining(self, first: Node, run: list[Node], *stops: str) -> Node:
        factors = [first]
        while _adjoins(run, *stops):
            factors.append(self._operand(run, [], first))
        return _multiply([Node("joint", "", factor.at, factor) for factor in factors])

    def _operand(self, run: list[Node], later: list[Node], after: Node) -> Node:
        """Take one factor off `run`, with all that it governs."""
        if not run or run[0].kind == "joint":
            raise Unreadable("Something is missing after this. Put it in brackets.", after.at)
        self.budget.spend()
        self.prefixes += 1
        if self.prefixes > 2 * MAX_NESTING:
            raise Unreadable(TOO_DEEP, after.at)
        item = run.pop(0)
        if item.kind == "minus":
            node = Node("negative", "", item.at, self._operand(run, later, item))
        elif head(item).kind == "function":
            node = self._call(item, run)
        elif head(item).kind == "operator":
            node = self._big(item, run, later)
        else:
            node = self._derivative(item, run) or self.read(item)
            signed = item.kind == "power" and item.kids[1].text == "unbraced"
            if signed and item.kids[1].kids[0].kind == "name" and _adjoins(run):
                raise Unreadable("Put the whole exponent in braces, as in e^{-tz}.", item.at)
        self.prefixes -= 1
        return node

    def _call(self, item: Node, run: list[Node]) -> Node:
        function = head(item)
        name, at = function.text, function.at
        if item.kind == "power" and bare(item.kids[1]).kind == "negative":
            raise Unreadable(
                r"This may be an inverse or a reciprocal. Write it with \frac.", item.at
            )
        if run and head(run[0]).kind == "group":
            scripted = run.pop(0)
            group = head(scripted)
            raised = name == "log" and scripted.kind == "power" and scripted.text == "^"
            if raised and self.choices.open(_LOG_POWER, scripted.at):
                scripted, group = group, group.over(scripted)
            call = with_head(item, Node("call", name, at, *group.kids))
            return self.read(with_head(scripted, call))
        if not run or (item.kind == "subscript" and name != "log"):
            raise Unreadable(f"The function {name} needs an argument, as in {name}(z).", at)
        argument = self._operand(run, [], function)
        if _adjoins(run, *_PREFIXES) and self.choices.open(_ARGUMENT, at):
            argument = self._adjoining(argument, run, *_PREFIXES)
        return self.read(with_head(item, Node("call", name, at, argument)))

    def _range(self, item: Node) -> Range:
        below, above = split_scripts(item)
        below = [self.read(node) for node in below]
        names = {name for node in below for name in node.free}
        return read_range(below, self.read(above), set(self._unclaimed(names)))

    def _unclaimed(self, names: set[str]) -> list[str]:
        return sorted(name for name in names if self.is_index(name) and name not in self.bound)

    def _big(self, item: Node, run: list[Node], later: list[Node]) -> Node:
        operator, span = head(item), self._range(item)
        if run and run[0].kind == "joint" and run[0].text != "/":
            run.pop(0)
        if not run:
            raise Unreadable(f"This {operator.text} has nothing to run over.", operator.at)
        if item is operator and head(run[0]).kind == "group":
            call = self._as_call(operator, run)
            if call:
                return call
        end = self._end_of_product(span, run) if operator.text == "prod" else len(run)
        inside, run[:] = run[:end], run[end:]
        later = [] if run else later
        self.bound += span.letters
        body = self._product(inside, later)
        del self.bound[len(self.bound) - len(span.letters) :]
        if not span.letters:
            span.letters = self._unclaimed(body.free)
            if not span.letters and item is operator:
                if later and self.choices.usual(_REACH, operator.at):
                    body, later[:] = _add([body, *later]), []
                return Node("call", operator.text, operator.at, body)
            if not span.letters:
                raise Unreadable(_INDEX, operator.at)
            if len(span.letters) > 1:
                option = self.choices.open(_INDEX, operator.at, len(span.letters) + 1)
                span.letters = span.letters[option : option + 1] or span.letters
        # A sum ends at the next + or -, unless a later term would be left with its index.
        uses = [i + 1 for i, term in enumerate(later) if term.free.intersection(span.letters)]
        body = _add([body, *later[: max(uses, default=0)]])
        del later[: max(uses, default=0)]
        return span.around(body, operator)

    def _as_call(self, operator: Node, run: list[Node]) -> Node | None:
        """sum(v), sum(M, axis=0) and sum(... for n in range(N)) end with their bracket."""
        group = head(run[0])
        first, *others = _run(group)
        first = group if others else bare(first)  # a list may hold the generator
        if first.kind == "generator":
            body, source, *conditions = map(self.read, first.kids)
            span = read_range([source, *conditions], NOTHING, set())
            call = span.around(body, operator)
        else:
            arguments = [self.read(kid) for kid in group.kids]
            if len(arguments) == 1 and self._unclaimed(arguments[0].free):
                run[0] = with_head(run[0], group.over(*arguments))
                return None
            if len(arguments) == 2 and self._unclaimed(arguments[1].free):  # sum(..., n=1..N)
                call = read_range(arguments[1:], NOTHING, set()).around(arguments[0], operator)
            else:
                call = Node("call", operator.text, operator.at, *arguments)
        return self.read(with_head(run.pop(0), call))

    def _end_of_product(self, span: Range, run: list[Node]) -> int:
        """∏ a ∏ b is two products side by side, unless the second depends on the first's index."""
        for i, item in enumerate(run):
            if i and head(item).kind == "operator" and head(run[i - 1]).kind not in _PREFIXES:
                self.budget.spend(50 * len(run))
                needed = any(node.free.intersection(span.letters) for node in run[i:])
                if not needed or self._range(item).letters == span.letters:
                    return i - (run[i - 1].kind == "joint")
        return len(run)

    def _derivative(self, item: Node, run: list[Node]) -> Node | None:
        """Read ∇_w f, ∂f/∂w, d/dt f and their fractions as ("derivative", f, w, ...)."""
        slash = next((i for i, node in enumerate(run) if node.kind == "joint"), len(run))
        if head(item).kind == "nabla":
            above, wrt = [], [self.read(node) for node in split_scripts(item)[0]] or [NOTHING]
            wrt *= 1 if split_scripts(item)[1] is NOTHING else 2
        elif item.kind == "fraction" and all(is_differential(_run(k)[0]) for k in item.kids):
            above, wrt = _run(item.kids[0])[1:], [*map(self.read, variables(_run(item.kids[1])))]
        elif is_differential(item) and run[slash + 2 :] and is_differential(run[slash + 1]):
            above, wrt = run[:slash], [self.read(run[slash + 2])]
            del run[: slash + 3]
        else:
            return None
        if len(above) == 1 and (above[0].kind, above[0].text) == ("function", "sigma"):  # dσ/dt
            body = Node("name", r"\sigma", above[0].at)
        elif above:
            body = self._product(above, [])
        elif run[1:] and head(run[0]).kind == "group" and self.choices.open(_DERIVATIVE, item.at):
            body = self._operand(run, [], item)
        else:
            body = self._product(run, []) if run else NOTHING
        return Node("derivative", "", item.at, body, *wrt)


def _run(node: Node) -> list[Node]:
    node = bare(node)
    return list(node.kids) if node.kind == "run" else [node]


def _adjoins(run: list[Node], *stops: str) -> bool:
    return bool(run) and head(run[0]).kind not in ("joint", *stops)


def _multiply(factors: list[Node]) -> Node:
    return factors[0].kids[0] if len(factors) == 1 else Node("product", "", factors[0].at, *factors)


def _add(terms: list[Node]) -> Node:
    return terms[0] if len(terms) == 1 else Node("add", "", terms[0].at, *terms)
