"""A second evaluator of the metric language, which shares nothing with pmtop's."""

import functools
import math
import re

NAN = math.nan
NUMBER = re.compile(r"(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
TOKEN = re.compile(r"\s*(#\w+|(?:\d+\.?\d*|\.\d+)[eE][-+]\d+"
                   r"|(?:[\w.:@?]|\\[-,=])(?:[\w.:@?=]|\\[-,=])*"
                   r"|[<>] ?=|&&|\|\||[-+*/%<>|^&(),])")
QUERIES = ("has_event", "source_count", "strcmp_cpuid_str")


def strict(function):
    return lambda a, b: NAN if math.isnan(a) or math.isnan(b) else float(function(a, b))


def either(a, b):
    known = [value for value in (a, b) if not math.isnan(value)]
    return 1.0 if any(known) else 0.0 if len(known) == 2 else NAN


def both(a, b):
    known = [value for value in (a, b) if not math.isnan(value)]
    return 0.0 if not all(known) else 1.0 if len(known) == 2 else NAN


# Loosest first.
LEVELS = [
    {"|": either, "||": either},
    {"^": strict(lambda a, b: bool(a) != bool(b))},
    {"&": both, "&&": both},
    {"<": strict(lambda a, b: a < b), ">": strict(lambda a, b: a > b),
     "<=": strict(lambda a, b: a <= b), ">=": strict(lambda a, b: a >= b)},
    {"+": lambda a, b: a + b, "-": lambda a, b: a - b},
    {"*": lambda a, b: a * b, "/": lambda a, b: a / b if b else NAN,
     "%": strict(lambda a, b: math.fmod(int(a), int(b)) if int(b) else NAN)},
]
FUNCTIONS = {"min": strict(min), "max": strict(max), "d_ratio": lambda a, b: a / b if b else 0.0}


def split(text):
    """The tokens, with each pair of brackets as a list."""
    assert not TOKEN.sub("", text).strip(), text
    stack = [[]]
    for token in TOKEN.findall(text):
        if token == "(":
            stack.append([])
        elif token == ")":
            inner = stack.pop()
            stack[-1].append(inner)
        else:
            stack[-1].append(token.replace(" ", ""))
    (tokens,) = stack
    return tokens


def is_operator(token):
    return isinstance(token, str) and any(token in level for level in LEVELS)


def build(tokens):
    """Cuts at the operator that binds least, the last of its kind."""
    if "if" in tokens:
        start, other = tokens.index("if"), tokens.index("else")
        parts = tokens[start + 1:other], tokens[:start], tokens[other + 1:]
        return ("if", *map(build, parts))
    cuts = [at for at in range(len(tokens) - 1, 0, -1)
            if is_operator(tokens[at]) and not is_operator(tokens[at - 1])]
    for level in LEVELS:
        for at in cuts:
            if tokens[at] in level:
                return ("call", level[tokens[at]], build(tokens[:at]), build(tokens[at + 1:]))
    return build_operand(*tokens)


def build_operand(first, *rest):
    if isinstance(first, list):
        assert not rest
        return build(first)
    if first == "-":
        return ("call", lambda _, value: -value, ("number", 0.0), build(list(rest)))
    if first in FUNCTIONS:
        (inside,) = rest
        comma = inside.index(",")
        return ("call", FUNCTIONS[first], build(inside[:comma]), build(inside[comma + 1:]))
    if first in QUERIES:
        ((name,),) = rest
        return (first, name.replace("\\", ""))
    assert not rest, (first, rest)
    if NUMBER.fullmatch(first) or first == "NaN":
        return ("number", float(first))
    return ("literal", first[1:].lower()) if first[0] == "#" else ("name", first.replace("\\", ""))


@functools.lru_cache(maxsize=None)
def parse(text):
    return build(split(text))


def evaluate(tree, ask):
    """`ask(kind, word)` gives the value of a name, a literal or a query."""
    kind = tree[0]
    if kind == "number":
        return tree[1]
    if kind == "call":
        return tree[1](evaluate(tree[2], ask), evaluate(tree[3], ask))
    if kind == "if":
        condition = evaluate(tree[1], ask)
        return NAN if math.isnan(condition) else evaluate(tree[2] if condition else tree[3], ask)
    return float(ask(kind, tree[1]))
