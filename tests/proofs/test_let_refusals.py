"""Studies with [let] that are refused, each with its cause and its fix."""

import pytest

import rateproof
from proofs.claims.conjectures import pose
from proofs.claims.strays import refuse_strays
from proofs.errors import InputError
from proofs.study.loader import study_from_data
from tests.proofs.typed_theorems import (
    ASSUME,
    COMPOSITE,
    DESCENT,
    FINITE_SUM,
    HEAVY,
    MONOTONE,
    NOISY,
    ON_A_SET,
    SMOOTH,
    study,
)

SAMPLED = {"let": FINITE_SUM, "step": "x[t+1] = x[t] - eta*grad(f_i, x[t])"}


def declaring(**entries):
    return {"let": {**SMOOTH, **entries}}


SORTS = [
    ({"claim": "x[t] <= 1"}, "write norm(x[t])"),
    ({"claim": "x[t] == 1"}, "the only number that is also a vector is 0"),
    ({"claim": "norm(x[t] + 1) <= 1"}, "1 is a number, and a vector is needed"),
    ({"claim": "f(x[t]) + x0 <= 1"}, "can only be multiplied"),
    ({"claim": "norm(x[t]*x0) <= 1"}, "write dot(x[t], x0)"),
    ({"claim": "x[t]*x0 <= 1"}, "write dot(x[t], x0)"),
    ({"claim": "sqrt(x[t]) <= 1"}, "write norm(x[t])"),
    ({"claim": "abs(x[t]) <= 1"}, "write norm(x[t])"),
    ({"claim": "(x[t] - x0)^2 <= 1"}, "write norm(x[t] - x0)"),
    ({"claim": "norm(1/x[t]) <= 1"}, "a number is needed"),
    ({"claim": "norm(f(x[t])) <= 1"}, "a vector is needed"),
    ({"claim": "norm(min_over(x[k], k, 0, t)) <= 1"}, "min_over takes numbers"),
    ({"claim": r"$x_t^\top \eta \le 1$"}, "a transpose stands between two vectors"),
    ({"claim": r"$\eta^\top \le 1$"}, "a transpose stands between two vectors"),
    ({"claim": r"$\|x_t\|_1 \le 1$"}, "only the Euclidean norm"),
    ({"claim": r"$\|x_t\|^2_\infty \le 1$"}, "only the Euclidean norm"),
    ({"claim": "‖x[t]‖_1 <= 1"}, "only the Euclidean norm"),
    ({"step": "x[t+1] = x[t] - eta*f(x[t])"}, "a number and a vector can only be multiplied"),
    ({"claim": "norm(x - x0) <= 1"}, "x is a sequence, so write x[t]"),
    ({"initial": "x[0] = 1"}, "a vector is needed"),
]
LINES = [
    ({"step": None}, 'write initial = "x[0] = x0"'),
    ({"claim": "norm(x_1) <= 1"}, "write x[1] for the term"),
    ({"claim": " + ".join(f"f({n}*x0)" for n in range(25)) + " >= 0"}, "limit of 24 distinct"),
    (
        {
            "assume": [*ASSUME, "b0 > 0"],
            "initial": ["x[0] = x0", "b[0] > 0"],
            "step": ["b[t+1] = b[t] + norm(x[t])", DESCENT],
        },
        "b[0] is never assigned",
    ),
    ({"initial": []}, 'x[0] is never assigned; add "x[0] = x0"'),
    ({"step": NOISY[::-1]}, "g[t] is used before it is assigned"),
    ({"step": "x[t+1] = x[t] - eta*grad(f, x[t+1])"}, "prox or resolvent"),
    ({"step": "x[t+1] = x[t] - eta*g[t]"}, "no line assigns a vector to g"),
    ({"step": "x[t+1] = sum(x[k], k, 0, t + 1)"}, "used before it is assigned"),
    ({"step": "x[t+1] = x[t] - x[2]"}, "x[2] is used before it is assigned"),
    ({"step": [DESCENT, "x[t+1] = x0"]}, "x is assigned twice"),
    ({"initial": ["x[0] = x0", "x[0] = 0"]}, "x[0] is assigned twice"),
    ({"initial": ["x[0] = x0", "x[1] = x0"]}, "x[1] is assigned twice"),
    ({"initial": ["x[1] = 2*x[0]", "x[0] = x0"], "step": HEAVY}, "x[0] is used before"),
    ({"step": HEAVY}, "or assign x[-1]"),
    ({"initial": ["x[-1] = x0", "x[1] = x0"], "step": HEAVY, "start": 1}, "x[0] is never"),
    ({"step": ["m[t+1] = grad(f, x[t])", "x[t+1] = x[t] - m[t]"]}, "or assign m[0]"),
    ({"step": ["m[t+1] = m[t] + x[t]", "x[t+1] = x[t] - m[t+1]"]}, "m[0] is never assigned"),
    ({"initial": ["x[0] = x0", "y[0] = x0"]}, "no step assigns y"),
    ({"step": "x[t+1] - x[t] = -eta*grad(f, x[t])"}, "one term alone on the left"),
    ({"step": "x[t+1] <= x[t]"}, "no step assigns x"),
    ({"step": f"{DESCENT} for t >= 2", "start": 0}, "x[1] is never assigned"),
    ({"step": f"{DESCENT} for t = 0, ..., 9"}, "leave the bound out"),
    ({"step": "x[t+1] = x[t - K]", "assume": ["integer(K)", "K >= 0"]}, "before the first"),
    ({"step": ["y[t+1] = x[t]", DESCENT], "claim": "norm(y[0]) <= 1"}, "y[0] is never assigned"),
    ({"step": "x[t+1] = x[t] - unbiased(x0, 1)"}, "the whole right side"),
    ({"step": "x[t+1] = x[t] - subgradient(f, x[t])"}, "the whole right side"),
    ({"claim": "bernoulli(p) <= 1"}, "the whole right side"),
    ({"step": ["g[t] ~ grad(f, x[t])", NOISY[1]]}, "a draw must follow ~"),
    ({"step": [r"$g_t \sim \mathcal{N}(0, 1)$", NOISY[1]]}, "a draw must follow ~"),
    ({"step": [f"y{n}[t] = x[t]" for n in range(30)]}, "past the limit of 24 lines"),
    (
        {"step": "x[t+1] = " + " + ".join(f"grad(f, {n}*x[t])" for n in range(2, 15))},
        "past the limit of 12 distinct points",
    ),
]
DECLARATIONS = [
    ({"let": ON_A_SET, "step": r"$x_{t+1} = \Pi_C x_t$"}, "project needs brackets"),
    ({"let": ON_A_SET, "step": "x[t+1] = Π_C x[t]"}, "project needs brackets"),
    ({"let": MONOTONE, "step": r"$x_{t+1} = J_{\eta A} x_t$"}, "resolvent needs brackets"),
    ({"let": ON_A_SET, "claim": r"$f(x_t) \ge \inf f$"}, "f_inf has no single meaning"),
    ({"step": r"$x_{t+1} = \arg\min_{u \in \mathbb{R}^d_+} \|u - x_t\|^2$"}, "'_' is not part"),
    ({"step": r"$x_{t+1} = x_t - \nabla_i f(x_t)$"}, "takes no script"),
    (declaring(f="function(convex)"), "f need not have a gradient"),
    ({**declaring(f="function(smooth(L))"), "step": "x[t+1] = prox(f, 1, x[t])"}, "be convex"),
    (
        {**declaring(f="function(lipschitz(L))"), "step": "x[t+1] = subgradient(f, x[t])"},
        "f need not be convex",
    ),
    (
        {"let": {**MONOTONE, "A": "operator(lipschitz(L))"}, "step": "x[t+1] = J_A(x[t])"},
        "A need not be monotone",
    ),
    (declaring(h="function(closed_convex, smooth(L))"), "write convex in its place"),
    (declaring(h="function(closed_convex, lipschitz(L))"), "write convex in its place"),
    (declaring(h="function(closed_convex, pl(mu))"), "write convex in its place"),
    (declaring(f_i="component(f, closed_convex)"), "a component is finite"),
    (declaring(h="function(closed_convex)", h_i="component(h)"), "a mean of components is finite"),
    (declaring(h="function(convx)"), "(did you mean convex?); those of function(...) are convex,"),
    (declaring(A="operator(smooth(L))"), "are monotone, strongly_monotone(mu),"),
    (declaring(M="matrix"), "the kinds are function(...),"),
    (declaring(h="function(smooth)"), "write smooth(L)"),
    (declaring(h="function(convex(mu))"), "write convex"),
    (declaring(h="function(smooth(L), smooth(1))"), "listed twice"),
    (declaring(h="function(smooth(L)"), "do not match"),
    (declaring(h="function(smooth(L + t))"), "needs a constant"),
    (declaring(h="function(bounded_below(f(x0)))"), "needs a constant"),
    (declaring(y="vector(3)"), "write vector"),
    (declaring(y="minimizer(g)"), "g is not declared"),
    (declaring(y="zero(f)"), "f is not an operator"),
    (declaring(y="minimizer(f + f)"), "this sum cannot stand here"),
    (declaring(**{"x^*": "vector"}), "second spelling"),
    (declaring(norm="vector"), "already has a meaning"),
    (declaring(t="vector"), "already has a meaning"),
    (declaring(x="vector"), "A sequence is not declared"),
    (declaring(**{f"v{n}": "vector" for n in range(30)}), "past the limit of 24 declarations"),
    ({"define": {"x0": "1"}}, "already has a meaning"),
    ({"assume": [*ASSUME, "real(x0)"]}, "so it is no parameter"),
    ({"let": ON_A_SET, "assume": [*ASSUME, "C > 0"]}, "rename the parameter C"),
    ({"assume": [*ASSUME, "x0 > 0"]}, "give the number a name of its own"),
    ({"initial": "x[0] = y0"}, 'put y0 = "vector" in [let]'),
    ({"claim": "h(x[t]) >= 0"}, "declare it under [let]"),
    ({"claim": r"$h(x_t) \ge 0$"}, "no function that [let] declares"),
    ({"claim": "norm(grad(h, x[t])) >= 0"}, "h is not declared"),
    ({"claim": "norm(project(f, x[t])) >= 0"}, "needs a set"),
    ({"claim": "norm(grad(f)) >= 0"}, "write grad(f, x)"),
    ({"claim": "norm(prox(f, x[t])) >= 0"}, "write prox(h, eta, v)"),
    ({"claim": "f(x[t], x0) >= 0"}, "takes one vector"),
    ({"claim": r"$f_t(x_t) \ge 0$"}, "the same at every step"),
    ({"let": COMPOSITE, "claim": r"$f(x_t) \ge f^*$"}, "f_star has no single meaning"),
    ({"let": COMPOSITE, "define": {"F": "f + h"}, "claim": "F >= 0"}, "as in F(x)"),
    ({"let": ON_A_SET, "claim": r"$x_t \in C$"}, "project(C, x) == x"),
    ({"assume": r"$\|\nabla f(x_0)\| \le L$ for all $x_0$"}, "cannot be for all x0"),
    ({"problem": {"component": "norm(w)^2", "Y0": 1}, "step": None}, "keep either it or [let]"),
]
DRAWS = [
    *(
        ({"step": NOISY, "claim": claim}, "stands outside the expectation")
        for claim in (
            r"$\mathbb{E} f(x_{t+1}) \le f(x_t)$",
            r"$\mathbb{E} f(x_{t+1}) - f(x_t) \le 0$",
            "E[f(x[t+1])] <= f(x[t])",
        )
    ),
    ({"step": NOISY, "always": r"$\mathbb{E}\|g_t\|^2 \le L f(x_t)$"}, "outside the expectation"),
    (
        {"step": NOISY, "define": {"V": r"$\mathbb{E} f(x_t)$"}, "claim": "V[t+1] <= f(x[t])"},
        "outside the expectation",
    ),
    ({"step": NOISY, "claim": r"$\mathbb{E}\|g_t - \mathbb{E} g_t\|^2 \le 1$"}, "the inner"),
    (
        {**SAMPLED, "claim": r"$\mathbb{E}\langle \nabla f_i(x_t), x_{t+1} \rangle \le 0$"},
        "a line of its own",
    ),
    ({**SAMPLED, "claim": r"$\mathbb{E}[f_i(x^*) - f_i^*] \ge 0$"}, "from one outcome of f_i"),
    ({"step": NOISY, "claim": r"$E f(x_{t+1}) \le E f(x_t)$"}, "an expectation or a factor"),
    ({"step": "x[t+1] = x0 with probability p, else x[t]"}, "bernoulli(p)"),
    ({**SAMPLED, "initial": "x[0] = grad(f_i, x0)"}, "cannot stand in `initial`"),
    ({**SAMPLED, "claim": "f_i(x[t+1]) <= f_i(x[t])"}, "a line of its own"),
    ({**SAMPLED, "always": "norm(grad(f_i, x[t+1])) <= L"}, "a line of its own"),
    ({**SAMPLED, "claim": "sum(f_i(x[k]), k, 0, t) <= 1"}, "a line of its own"),
    ({**SAMPLED, "always": "a[t] >= norm(x[t+1])", "claim": "f_i(x[t]) <= a[t]"}, "of its own"),
    ({**SAMPLED, "step": "x[t+1] = x[t] - mean(grad(f_i, x[t]))"}, "write f for the mean of f_i"),
    (
        {**SAMPLED, "define": {"g": "grad(f_i, x[t])"}, "step": "x[t+2] = x[t] - g[t+1]"},
        "holds a draw of f_i",
    ),
    (
        {
            **SAMPLED,
            "define": {"g": "grad(f_i, x[t])"},
            "step": "x[t+1] = x[t] - g",
            "claim": "mean(dot(g, x[t+1])) <= 0",
        },
        "a line of its own",
    ),
    (
        {"step": r"$x_{t+1} = \begin{cases} x_0 & \text{with probability } p \end{cases}$"},
        "needs a coin",
    ),
    ({"step": NOISY, "claim": r"$\mathbb{E}\|x_t\| \cdot \|g_t\| \le 1$"}, "ambiguous"),
    ({"step": NOISY, "claim": r"$\mathbb{E}\|x_t\| \eta \|g_t\| \le 1$"}, "ambiguous"),
    ({"step": NOISY, "claim": r"$\mathbb{E}\|x_t\| / \|g_t\| \le 1$"}, "ambiguous"),
    *(
        ({"step": NOISY, "claim": claim}, "a conditional expectation")
        for claim in (
            r"$\mathbb{E}_t[f(x_{t+1})] \le f(x_t)$",
            r"$\mathbb{E}_{g_t}\|g_t\|^2 \le 1$",
            r"$E_t[f(x_{t+1})] \le f(x_t)$",
            r"$\mathbb{E}[f(x_{t+1}) \mid x_t] \le f(x_t)$",
            r"$\mathbb{E}\left[\|g_t\|^2 \,\middle|\, \mathcal{F}_t\right] \le 1$",
            "E[f(x[t+1]) | x[t]] <= f(x[t])",
            "E_t[f(x[t+1])] <= f(x[t])",
            "𝔼ₜ[f(x[t+1])] <= f(x[t])",
            "mean(f(x[t+1]) | x[t]) <= f(x[t])",
        )
    ),
]


@pytest.mark.parametrize(("keys", "said"), [*SORTS, *LINES, *DECLARATIONS, *DRAWS])
def test_a_slip_is_refused_with_its_fix(keys, said):
    with pytest.raises(InputError) as refusal:
        study_from_data(study(**keys), "<test>")
    assert said in refusal.value.message
    assert refusal.value.key


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"step": DESCENT.replace("eta", "etta")}, "etta occurs only here (did you mean eta?)"),
        (declaring(f="function(smooth(M))"), "M occurs only here"),
        ({"step": DESCENT.replace("eta", "eta*a[t]")}, "the sequence a occurs only here"),
        (
            {**declaring(y="vector"), "assume": [*ASSUME, "norm(grad(f, y)) <= L"]},
            "the assumption on y is about that one vector",
        ),
    ],
)
def test_a_stray_name_cannot_refute(keys, said):
    found = study_from_data(study(**keys), "<test>")
    with pytest.raises(InputError) as refusal:
        refuse_strays(found, found.claims[0], pose(found, found.claims[0]))
    assert said in refusal.value.message


@pytest.mark.parametrize("verb", ["evaluate", "sweep", "simulate", "compare", "classes"])
def test_a_verb_that_needs_numbers_refuses_a_theorem(verb):
    with pytest.raises(InputError, match="`rateproof check` decides its claims"):
        getattr(rateproof, verb)(rateproof.study(**study()))
