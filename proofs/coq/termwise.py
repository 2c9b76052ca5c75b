"""The Coq lemma behind one use of the rule `termwise`."""

from __future__ import annotations

from functools import reduce

from proofs.certificate.proof import ByTerms
from proofs.coq.assertions import SUFFIX
from proofs.coq.formulas import ATOM, CoqPrinter, as_checked
from proofs.formula.tree import ZERO, Expr, Op, Over, Rel, substitute


def termwise(claim: Rel, rule: ByTerms, printer: CoqPrinter) -> tuple[str, list[Rel]]:
    """The lemma, applied to the two sides of the claim, and what it asks of each term."""
    claim, kind = claim.ascending(), rule.over.name
    limits = " ".join(printer.formula(as_checked(x), ATOM) for x in (rule.over.low, rule.over.high))

    def side(expr: Expr) -> tuple[str, Expr]:
        """A proof that it is the sum or product of some term, and that term."""
        match expr:
            case Over(_, body, variable) if isinstance(checked := as_checked(expr), Over):
                function = printer.function(checked.variable, checked.body)
                term = substitute(body, {variable: rule.variable})
                return f"({kind}_itself {limits} {function})", term
            case Op("+", args):
                proofs, terms = zip(*map(side, args), strict=True)
                return reduce(lambda a, b: f"(sum_plus {a} {b})", proofs), Op("+", terms)
            case Op("neg", (operand,)):
                proof, term = side(operand)
                return f"(sum_opposite {proof})", -term
            case Op("*", (*factors, last)):
                proof, term = side(last)
                coefficient = printer.formula(as_checked(reduce(Expr.__mul__, factors)), ATOM)
                return f"(sum_multiple {coefficient} {proof})", Op("*", (*factors, term))
        return f"({kind}_neutral {limits})", expr

    (first, left), (second, right) = side(claim.left), side(claim.right)
    goals = [Rel(claim.op, left, right)]
    if kind == "prod" and claim.left == ZERO:
        return f"prod_sign_{SUFFIX[claim.op]} {second}", goals
    if kind == "prod" and claim.op != "==":
        goals.insert(0, Rel("<=", ZERO, left))
    return f"{kind}s_{SUFFIX[claim.op]} {first} {second}", goals
