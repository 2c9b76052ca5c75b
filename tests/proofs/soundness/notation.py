"""Certificates written by hand as text. Unlike the study reader, this refuses nothing."""

import ast
import re

DECLARED = {"f", "h", "f_i", "f_j", "A", "B", "C", "x0", "y0", "z0", "x_star"}
SIGNS = {ast.Add: "+", ast.Mult: "*", ast.Div: "/", ast.Pow: "^"}
SIGNS |= {ast.Lt: "<", ast.LtE: "<=", ast.Eq: "=="}


def written(text):
    """A formula or a relation, as JSON."""
    return _json(ast.parse(text.strip().replace("^", "**"), mode="eval").body)


def _json(node):
    match node:
        case ast.Constant(number):
            return str(number)
        case ast.Name(name):
            special = {"t": ["t"], "k": ["var", "k"]}
            return ["map", name] if name in DECLARED else special.get(name, name)
        case ast.Subscript(ast.Name(name), index):
            return ["at", name, _json(index)]
        case ast.UnaryOp(ast.USub(), operand):
            return ["neg", _json(operand)]
        case ast.BinOp(left, ast.Sub(), right):
            return ["+", _json(left), ["neg", _json(right)]]
        case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]):
            return [SIGNS[type(op)], _json(left), _json(right)]
        case ast.IfExp(test, then, otherwise):
            return ["if", _json(test), _json(then), _json(otherwise)]
        case ast.Call(ast.Name("sum" | "prod" | "min_over" | "max_over" as op), [body, _, *ends]):
            return [op, _json(body), "k", *map(_json, ends)]
        case ast.Call(ast.Name(op), args) if op not in DECLARED:
            return [op, *map(_json, args)]
        case ast.Call(function, [point]):
            return ["apply", _json(function), _json(point)]
    raise ValueError(ast.dump(node))


def listed(text):
    return [item.strip() for item in text.split(";") if item.strip()]


def relations(text):
    return list(map(written, listed(text)))


def _declaration(text):
    name, _, call = text.partition(" = ")
    kind, *args = written(call if "(" in call else f"{call}()")
    of = [arg[1] for arg in args if arg[0] == "map"]
    properties = [[arg] if isinstance(arg, str) else arg for arg in args if arg[0] != "map"]
    return {"name": name, "kind": kind, "of": of, "properties": properties}


def _line(text):
    term, value, first = re.fullmatch(r"(.*?) [=~] (.*?)(?: from (-?\d+))?", text).groups()
    first = int(first or 0) if "t" in term.partition("[")[2] else None
    return {"term": written(term), "value": written(value), "first": first}


def theorem(let, lines="", statement="0 < 1", when="", integers=(), **hypotheses):
    """Each text is a list with semicolons. A step's line may end in `from 1`."""
    return {
        **scalar_theorem(statement, when, integers=integers, **hypotheses),
        "let": list(map(_declaration, listed(let))),
        "lines": list(map(_line, listed(lines))),
    }


def scalar_theorem(statement, when="", start=0, integers=(), **hypotheses):
    kinds = ("assume", "initial", "step", "always", "known")
    return {
        **{"name": "c", "index": "t", "start": start, "integers": list(integers)},
        **{kind: relations(hypotheses.get(kind, "")) for kind in kinds},
        **{"when": relations(when), "statement": relations(statement)},
    }


def cite(source, number=0, at=("shift", 0)):
    place = None if source in ("when", "assume", "initial") else list(at)
    return {"source": source, "number": number, "at": place}


def term(fact, weight="1", mean=False):
    """The fact is a citation, or text such as `convex(f, p, b)`."""
    if isinstance(fact, str):
        name, *args = _call(fact)
        fact = {"name": name, "args": args}
    return {"weight": written(weight), "fact": fact, "mean": mean}


def _call(text):
    call = ast.parse(text.replace("^", "**"), mode="eval").body
    return [call.func.id, *map(_json, call.args)]


def link(rule, statement, when="", **keys):
    return {"when": relations(when), "statement": relations(statement), "rule": rule, **keys}


def combination(statement, *terms, when="", premises=(), depth=0):
    keys = {"parts": [list(terms)], "premises": list(premises), "depth": depth}
    return link("combination", statement, when, **keys)


def certificate(let, lines, *links, **hypotheses):
    """Its theorem says what the last link does."""
    said = {key: links[-1][key] for key in ("when", "statement")}
    stated = theorem(let, lines, **hypotheses) | said
    return {"format": "rateproof-certificate", "version": 3, "theorem": stated, "links": [*links]}
