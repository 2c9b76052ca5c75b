"""Theorems as people type them, each beside the same theorem in the plainest spelling.

Model-written. A case is the tables that both share, the typed keys, and the plain keys.
"""

SMOOTH = {"f": "function(convex, smooth(L))", "x_star": "minimizer(f)", "x0": "vector"}
FINITE_SUM = {**SMOOTH, "f_i": "component(f, convex, smooth(L))"}
COMPOSITE = {**SMOOTH, "h": "function(closed_convex)", "x_star": "minimizer(f + h)"}
ON_A_SET = {**SMOOTH, "C": "convex_set()", "x_star": "minimizer(f, C)", "x0": "point(C)"}
MONOTONE = {"A": "operator(monotone, lipschitz(L))", "x_star": "zero(A)", "x0": "vector"}
POINTS = {"f": "function(convex, smooth(L))", "x": "vector", "y": "vector"}
ASSUME = ["0 < mu <= L", "eta > 0", "0 < beta < 1", "sigma >= 0", "0 < p <= 1"]
DESCENT = "x[t+1] = x[t] - eta*grad(f, x[t])"
DISTANCE = "norm(x[t] - x_star)^2 <= norm(x0 - x_star)^2"


def study(let=SMOOTH, step=DESCENT, claim=DISTANCE, initial="x[0] = x0", **others):
    recurrence = {"initial": initial, "step": step}
    recurrence |= {key: others.pop(key) for key in ("start", "always") if key in others}
    stated = {"name": "c", "statement": claim}
    stated |= {key: others.pop(key) for key in ("when", "invariant") if key in others}
    tables = {"assume": ASSUME, "let": let, "claim": [stated], **others}
    return tables | ({"recurrence": recurrence} if step else {})


def case(shared, typed, plain):
    return study(**shared | typed), study(**shared | plain)


NOISY = ["g[t] ~ unbiased(grad(f, x[t]), sigma^2)", "x[t+1] = x[t] - eta*g[t]"]
HEAVY = "x[t+1] = x[t] - eta*grad(f, x[t]) + beta*(x[t] - x[t-1])"
PROXIMAL = "x[t+1] = prox(h, eta, x[t] - eta*grad(f, x[t]))"
PROJECTED = "x[t+1] = project(C, x[t] - eta*grad(f, x[t]))"

CASES = {
    "descent": case(
        {},
        {
            "step": r"$x_{t+1} = x_t - \eta \nabla f(x_t)$",
            "claim": r"$f(x_t) - f^* \le \frac{\|x_0 - x^*\|^2}{2\eta t}$ for all $t \ge 1$",
        },
        {"claim": "f(x[t]) - f(x_star) <= norm(x0 - x_star)^2/(2*eta*t)", "when": "t >= 1"},
    ),
    "superscripts": case(
        {"index": "k"},
        {
            "initial": "x[0] = x0",
            "step": r"$x^{k+1} = x^k - \eta \nabla f(x^k)$",
            "claim": r"$\|x^k - x^\star\|^2 \leq (1-\eta\mu)^k \|x^0 - x^\star\|^2$",
        },
        {
            "step": "x[k+1] = x[k] - eta*grad(f, x[k])",
            "claim": "norm(x[k] - x_star)^2 <= (1 - eta*mu)^k*norm(x0 - x_star)^2",
        },
    ),
    "bracketed superscripts": case(
        {},
        {
            "step": r"$x^{(t+1)} = x^{(t)} - \eta \nabla f(x^{(t)})$",
            "claim": r"$\lVert x^{(t)} - x^* \rVert_2^2 \le \lVert x^{(0)} - x^* \rVert_2^2$",
        },
        {},
    ),
    "bold": case(
        {},
        {
            "step": r"$\mathbf{x}_{t+1} = \mathbf{x}_t - \eta \nabla f(\mathbf{x}_t)$",
            "claim": r"$\|\mathbf{x}_t - \mathbf{x}^*\|^2 \le \|\mathbf{x}_0 - \mathbf{x}^*\|^2$",
        },
        {},
    ),
    "bold with superscripts": case(
        {},
        {"step": r"$\boldsymbol{x}^{(t+1)} \gets \bm{x}^{(t)} - \eta \nabla_x f(\bm{x}^{(t)})$"},
        {},
    ),
    "a quotient before a gradient": case(
        {},
        {"step": r"$x_{t+1} = x_t - 1/L \nabla f(x_t)$"},
        {"step": "x[t+1] = x[t] - 1/L*grad(f, x[t])"},
    ),
    **{
        f"least value {least}": case(
            {},
            {"claim": rf"$f(x_t) - {least} \le L$"},
            {"claim": "f(x[t]) - f(x_star) <= L"},
        )
        for least in (r"f^{\inf}", r"f_{\min}", r"\min f", r"\inf_{x \in \mathbb{R}^d} f(x)")
    },
    "an expectation that begins with a constant or a row": case(
        {"step": NOISY},
        {"claim": r"$\mathbb{E} \eta \|g_t\|^2 \ge \mathbb{E}\, g_t^\top x_t$"},
        {"claim": "mean(eta*norm(g[t])^2) >= mean(dot(g[t], x[t]))"},
    ),
    "an expectation beside what is not random": case(
        {"step": NOISY, "define": {"V": "norm(x[t])^2"}},
        {"claim": r"$\mathbb{E} V_t \le V_0$"},
        {"claim": "mean(V) <= V[0]"},
    ),
    **{
        f"the mean of a square as {typed}": case(
            {"step": NOISY},
            {"claim": rf"${typed} \le 1$"},
            {"claim": "mean(norm(x[t])^2) <= 1"},
        )
        for typed in (
            r"\mathbb{E}{\left\|x_t\right\|}^2",
            r"\mathbb{E}{\|x_t\|}_2^2",
            r"\operatorname{E} {\|x_t\|}^2",
            r"\mathbf{E}\{\|x_t\|^2\}",
            r"{\mathbb{E}}[\|{\mathbf{x}}^t\|^2]",
            r"{\rm E}(\|x_t\|^2)",
        )
    },
    "letters in braces, as macros give them": case(
        {"step": NOISY},
        {"claim": r"${\mathbb{E}}[\|{x}^t - {x}^*\|]^2 \le \mathbb{E}{\eta}\|x_t\|$"},
        {"claim": "mean(norm(x[t] - x_star))^2 <= mean(eta*norm(x[t]))"},
    ),
    "an upright E before a value": case(
        {"step": NOISY},
        {"claim": r"$\operatorname{E} f(x_{t+1}) \le \mathrm{E} f(x_t)$"},
        {"claim": "mean(f(x[t+1])) <= mean(f(x[t]))"},
    ),
    "a transpose in an arg min": case(
        {"let": ON_A_SET},
        {"step": r"$x_{t+1} \in \arg\min_{s \in C} s^\top \nabla f(x_t)$"},
        {"step": "x[t+1] = linear_minimizer(C, grad(f, x[t]))"},
    ),
    "terms in assume": case(
        {"step": NOISY},
        {"assume": [*ASSUME, r"$\|g_t\| \le L$ for all $t$", "norm(x[0]) <= 1"]},
        {"always": "norm(g[t]) <= L", "initial": ["x[0] = x0", "norm(x[0]) <= 1"]},
    ),
    "a first term that is only bounded": case(
        {"step": ["b[t+1] = b[t] + norm(grad(f, x[t]))^2", DESCENT.replace("eta", "1/b[t+1]")]},
        {"initial": ["x[0] = x0", "b[0] > 0"]},
        {"initial": ["b[0] = b0", "x[0] = x0"], "assume": [*ASSUME, "b0 > 0"]},
    ),
    "unicode": case(
        {},
        {"step": "x[t+1] = x[t] − η∇f(x[t])", "claim": "‖x[t] − x*‖² ≤ ‖x₀ − x*‖²"},
        {},
    ),
    "from a pdf": case(
        {},
        {"step": "xₜ₊₁ = xₜ − η ∇f(xₜ)", "claim": "‖xₜ − x∗‖² ≤ ‖x₀ − x∗‖²"},
        {},
    ),
    "double bars": case(
        {},
        {
            "step": "x_{t+1} = x_t - eta*grad(f, x_t)",
            "claim": "||x_t - x_star||^2 <= ||x0 - x_star||_2^2",
        },
        {},
    ),
    "names in latex": case(
        {},
        {
            "let": {"f": "function(convex, smooth($L$))", "x^*": "minimizer(f)", "x_0": "vector"},
            "initial": "$x_0 = x_0$",
            "step": r"$x_{t+1} \leftarrow x_t - \eta \nabla f\left(x_t\right)$",
            "claim": r"$\left\| x_t - x_* \right\|^2_2 \le \left\| x_0 - x^* \right\|^2_2$",
        },
        {
            "let": {"f": SMOOTH["f"], "x_star": "minimizer(f)", "x_0": "vector"},
            "initial": "x[0] = x_0",
            "claim": "norm(x[t] - x_star)^2 <= norm(x_0 - x_star)^2",
        },
    ),
    "noise": case(
        {},
        {
            "step": [
                r"$g_t \sim \mathrm{unbiased}(\nabla f(x_t), \sigma^2)$",
                r"$x_{t+1} = x_t - \eta g_t$",
            ],
            "claim": r"$\mathbb{E}\|x_{t+1} - x^*\|^2 \le (1 - \mu\eta)\mathbb{E}\|x_t - x^*\|^2"
            r" + \eta^2\sigma^2$",
        },
        {
            "step": NOISY,
            "claim": "mean(norm(x[t+1] - x_star)^2) <= (1 - mu*eta)*mean(norm(x[t] - x_star)^2)"
            " + eta^2*sigma^2",
        },
    ),
    "plain E": case(
        {"step": NOISY},
        {"claim": "E[f(x[t+1])] <= E[f(x[t])] - eta/2*E[‖∇f(x[t])‖^2] + L*eta^2*sigma^2/2"},
        {
            "claim": "mean(f(x[t+1])) <= mean(f(x[t])) - eta/2*mean(norm(grad(f, x[t]))^2)"
            " + L*eta^2*sigma^2/2"
        },
    ),
    "italic E": case(
        {"step": NOISY},
        {"claim": r"$E\left[f(x_t) - f_*\right] \le \mathbf{E}[f(x_0)] + \mathrm{E}\|g_t\|^2/L$"},
        {"claim": "mean(f(x[t]) - f(x_star)) <= mean(f(x0)) + mean(norm(g[t])^2)/L"},
    ),
    "average": case(
        {"step": NOISY, "assume": [*ASSUME, "integer(T)", "T >= 1"]},
        {
            "define": {r"\bar x_t": r"$\frac{1}{t}\sum_{k=1}^t x_k$"},
            "claim": r"$\mathbb{E} f(\bar{x}_T) - f(x^*) \le \eta\sigma^2$",
        },
        {"claim": "mean(f(1/T*sum(x[k], k, 1, T))) - f(x_star) <= eta*sigma^2"},
    ),
    "average after where": case(
        {"step": NOISY, "when": "t >= 1"},
        {
            "claim": r"$\mathbb{E}[f(\bar x_t)] - f^\star \le \eta\sigma^2$, where "
            r"$\bar x_t = \frac1t \sum_{k=0}^{t-1} x_k$"
        },
        {"claim": "mean(f(1/t*sum(x[k], k, 0, t - 1))) - f(x_star) <= eta*sigma^2"},
    ),
    "smallest gradient": case(
        {"step": NOISY, "assume": [*ASSUME, "integer(T)", "T >= 1"]},
        {
            "claim": r"$\min_{0 \le t < T} \mathbb{E}\|\nabla f(x_t)\|^2 \le "
            r"\frac{2(f(x_0) - f^*)}{\eta T} + L\eta\sigma^2$"
        },
        {
            "claim": "min_over(mean(norm(grad(f, x[t]))^2), t, 0, T - 1) <= "
            "2*(f(x0) - f(x_star))/(eta*T) + L*eta*sigma^2"
        },
    ),
    "component": case(
        {"let": FINITE_SUM, "index": "k"},
        {
            "assume": [*ASSUME, r"$\mathbb{E}\left[\|\nabla f_i(x^*)\|^2\right] \le \sigma^2$"],
            "step": r"$x^{k+1} = x^k - \eta \nabla f_i(x^k)$",
            "claim": r"$\mathbb{E}\big[\|x^k - x^*\|^2\big] \le \sigma^2$",
        },
        {
            "assume": [*ASSUME, "mean(norm(grad(f_i, x_star))^2) <= sigma^2"],
            "step": "x[k+1] = x[k] - eta*grad(f_i, x[k])",
            "claim": "mean(norm(x[k] - x_star)^2) <= sigma^2",
        },
    ),
    "sampled index": case(
        {"let": FINITE_SUM},
        {"step": r"$x_{t+1} = x_t - \eta \nabla f_{i_t}(x_t)$"},
        {"step": "x[t+1] = x[t] - eta*grad(f_i, x[t])"},
    ),
    "coin": case(
        {"let": FINITE_SUM, "initial": ["x[0] = x0", "w[0] = x0"]},
        {
            "step": [
                r"$g_t = \nabla f_i(x_t) - \nabla f_i(w_t) + \nabla f(w_t)$",
                r"$x_{t+1} = x_t - \eta g_t$",
                r"$b_t \sim \text{Bernoulli}(p)$",
                r"$w_{t+1} = \begin{cases} x_t & \text{if } b_t = 1 \\ w_t & \text{otherwise}"
                r"\end{cases}$",
            ]
        },
        {
            "step": [
                "g[t] = grad(f_i, x[t]) - grad(f_i, w[t]) + grad(f, w[t])",
                "x[t+1] = x[t] - eta*g[t]",
                "b[t] ~ bernoulli(p)",
                "w[t+1] = x[t] if b[t] == 1 else w[t]",
            ]
        },
    ),
    "prox": case(
        {"let": COMPOSITE},
        {
            "define": {"F": "f + h"},
            "step": r"$x_{t+1} = \operatorname{prox}_{\eta h}\left(x_t - \eta\nabla f(x_t)\right)$",
            "claim": r"$F(x_{t+1}) - F^* \le \|x_0 - x^*\|^2$",
        },
        {
            "step": PROXIMAL,
            "claim": "(f(x[t+1]) + h(x[t+1])) - (f(x_star) + h(x_star)) <= norm(x0 - x_star)^2",
        },
    ),
    "prox over L": case(
        {"let": COMPOSITE},
        {"step": r"$x_{t+1} = \mathrm{prox}_{h/L}(x_t - \tfrac{1}{L}\nabla f(x_t))$"},
        {"step": "x[t+1] = prox(h, 1/L, x[t] - 1/L*grad(f, x[t]))"},
    ),
    "prox with a fraction": case(
        {"let": COMPOSITE},
        {
            "step": r"$x_{t+1} = \text{prox}_{\frac1L h}\big(x_t - \frac{\nabla f(x_t)}{L}\big)$",
            "claim": r"$(f + h)(x_{t+1}) \ge (f+h)(x^*)$",
        },
        {
            "step": "x[t+1] = prox(h, 1/L, x[t] - grad(f, x[t])/L)",
            "claim": "f(x[t+1]) + h(x[t+1]) >= f(x_star) + h(x_star)",
        },
    ),
    "unicode prox": case(
        {"let": COMPOSITE},
        {"step": "x[t+1] = prox_{ηh}(x[t] − η∇f(x[t]))"},
        {"step": PROXIMAL},
    ),
    "projection": case(
        {"let": ON_A_SET},
        {"step": r"$x_{t+1} = \Pi_C(x_t - \eta \nabla f(x_t))$"},
        {"step": PROJECTED},
    ),
    "projection in square brackets": case(
        {"let": ON_A_SET},
        {"step": r"$x_{t+1} = P_{C}\left[x_t - \eta \nabla f(x_t)\right]$"},
        {"step": PROJECTED},
    ),
    "calligraphic set": case(
        {},
        {
            "let": {**SMOOTH, r"\mathcal{X}": "convex_set()"},
            "step": r"$x_{t+1} = \operatorname{proj}_{\mathcal{X}}(x_t - \eta \nabla f(x_t))$",
        },
        {"let": {**SMOOTH, "X_cal": "convex_set()"}, "step": PROJECTED.replace("C", "X_cal")},
    ),
    "plain projection": case(
        {"let": ON_A_SET},
        {"step": "x[t+1] := P_C(x[t] - eta*∇f(x[t]))"},
        {"step": PROJECTED},
    ),
    "subgradient": case(
        {},
        {
            "step": [r"$g_t \in \partial f(x_t)$", r"$x_{t+1} = x_t - \eta_t g_t$"],
            "always": [r"$\|g_t\| \le L$", r"$\eta_t > 0$"],
            "assume": "L > 0",
        },
        {
            "step": ["g[t] = subgradient(f, x[t])", "x[t+1] = x[t] - eta[t]*g[t]"],
            "always": ["norm(g[t]) <= L", "eta[t] > 0"],
            "assume": "L > 0",
        },
    ),
    "two lines in one": case(
        {},
        {"step": r"$y_t = x_t - \eta \nabla f(x_t), \quad x_{t+1} = \frac{x_t + y_t}{2}$"},
        {"step": ["y[t] = x[t] - eta*grad(f, x[t])", "x[t+1] = (x[t] + y[t])/2"]},
    ),
    "aligned": case(
        {"let": MONOTONE},
        {
            "step": r"$\begin{aligned} y_t &= x_t - \eta A(x_t) \\ x_{t+1} &= x_t - \eta A(y_t)"
            r"\end{aligned}$"
        },
        {"step": ["y[t] = x[t] - eta*A(x[t])", "x[t+1] = x[t] - eta*A(y[t])"]},
    ),
    "half steps": case(
        {"let": MONOTONE},
        {
            "step": [
                r"$\tilde x_t = x_t - \eta A(x_t)$",
                r"$x_{t+1} = x_t - \eta A(\tilde{x}_t)$",
            ]
        },
        {"step": ["x_tilde[t] = x[t] - eta*A(x[t])", "x[t+1] = x[t] - eta*A(x_tilde[t])"]},
    ),
    "resolvent": case(
        {"let": MONOTONE},
        {
            "step": r"$x_{t+1} = J_{\eta A}(x_t)$",
            "claim": r"$\langle A(x_t), x_t - x^* \rangle \ge 0$",
        },
        {"step": "x[t+1] = resolvent(A, eta, x[t])", "claim": "dot(A(x[t]), x[t] - x_star) >= 0"},
    ),
    "optimistic": case(
        {"let": MONOTONE},
        {
            "initial": ["x[0] = x0", "$x_{-1} = x_0$"],
            "step": r"$x_{t+1} = x_t - 2\eta A(x_t) + \eta A(x_{t-1})$",
        },
        {
            "initial": ["x[0] = x0", "x[-1] = x[0]"],
            "step": "x[t+1] = x[t] - 2*eta*A(x[t]) + eta*A(x[t-1])",
        },
    ),
    "heavy ball": case(
        {},
        {
            "initial": "x[1] = x[0] = x0",
            "step": r"$x_{t+1} = x_t - \eta\nabla f(x_t) + \beta(x_t - x_{t-1})$ for $t \ge 1$",
        },
        {"initial": ["x[0] = x0", "x[1] = x[0]"], "step": HEAVY},
    ),
    "an operator called T": case(
        {"let": {"T": "operator(lipschitz(1))", "x_star": "fixed_point(T)", "x0": "vector"}},
        {
            "step": r"$x_{t+1} = (1-\beta)x_t + \beta T(x_t)$",
            "claim": r"$\|x_t - T(x_t)\|^2 \le \frac{\|x_0 - x^*\|^2}{\beta(1-\beta)(t+1)}$",
        },
        {
            "step": "x[t+1] = (1 - beta)*x[t] + beta*T(x[t])",
            "claim": "norm(x[t] - T(x[t]))^2 <= norm(x0 - x_star)^2/(beta*(1 - beta)*(t + 1))",
        },
    ),
    "polyak": case(
        {"assume": "L > 0"},
        {
            "step": [
                r"$\gamma_t = \frac{f(x_t) - f^*}{\|\nabla f(x_t)\|^2}$",
                r"$x_{t+1} = x_t - \gamma_t \nabla f(x_t)$",
            ]
        },
        {
            "step": [
                "gamma[t] = (f(x[t]) - f(x_star))/norm(grad(f, x[t]))^2",
                "x[t+1] = x[t] - gamma[t]*grad(f, x[t])",
            ]
        },
    ),
    "potential": case(
        {},
        {
            "define": {r"\Phi_t": r"$t(f(x_t) - f^*) + \frac{L}{2}\|x_t - x^*\|^2$"},
            "claim": r"$\Phi_{t+1} \le \Phi_t$",
        },
        {
            "claim": "(t + 1)*(f(x[t+1]) - f(x_star)) + L/2*norm(x[t+1] - x_star)^2 <= "
            "t*(f(x[t]) - f(x_star)) + L/2*norm(x[t] - x_star)^2"
        },
    ),
    "descent lemma": case(
        {"let": POINTS, "step": None},
        {"claim": r"$f(y) \le f(x) + \nabla f(x)^\top (y - x) + \frac{L}{2}\|y - x\|^2$"},
        {"claim": "f(y) <= f(x) + dot(grad(f, x), y - x) + L/2*norm(y - x)^2"},
    ),
    "transposed with T": case(
        {"let": POINTS, "step": None},
        {
            "claim": r"$(\nabla f(x) - \nabla f(y))^T (x - y) \ge \frac{1}{L}\|\nabla f(x) - "
            r"\nabla f(y)\|^2 \quad \forall x, y \in \mathbb{R}^d$"
        },
        {"claim": "dot(grad(f, x) - grad(f, y), x - y) >= 1/L*norm(grad(f, x) - grad(f, y))^2"},
    ),
    "young": case(
        {"let": {"a": "vector", "b": "vector"}, "step": None},
        {"claim": r"$2\left< a, b \right> \le \eta ||a||^2 + \eta^{-1} ||b||^2$"},
        {"claim": "2*dot(a, b) <= eta*norm(a)^2 + eta^(-1)*norm(b)^2"},
    ),
    "momentum from zero": case(
        {"step": ["m[t+1] = beta*m[t] + grad(f, x[t])", "x[t+1] = x[t] - m[t+1]*eta"]},
        {"initial": ["x[0] = x0", r"$m_0 = \mathbf{0}$"]},
        {"initial": ["x[0] = x0", "m[0] == 0"]},
    ),
    "operator without brackets": case(
        {"let": MONOTONE},
        {"step": r"$x_{t+1} = x_t - \eta A x_t$", "claim": r"$x_t^\top A x_t \ge 0$"},
        {"step": "x[t+1] = x[t] - eta*A(x[t])", "claim": "dot(x[t], A(x[t])) >= 0"},
    ),
    "half indices": case(
        {"let": MONOTONE},
        {
            "initial": ["x[0] = x0", "$x_{-1/2} = x_0$"],
            "step": [
                r"$x_{t+1/2} = x_t - \eta A(x_{t-1/2})$",
                r"$x_{t+1} = x_t - \eta A(x_{t+\frac12})$",
            ],
        },
        {
            "initial": ["x[0] = x0", "x_half[-1] = x[0]"],
            "step": ["x_half[t] = x[t] - eta*A(x_half[t-1])", "x[t+1] = x[t] - eta*A(x_half[t])"],
        },
    ),
    "superscripts in keys": case(
        {"let": {"f": SMOOTH["f"], "x^0": "vector"}},
        {
            "define": {r"\Psi^t": r"$\|x^t\|^2$"},
            "initial": "$x^0 = x^0$",
            "step": r"$x^{t+1} = x^t - \eta\nabla f(x^t)$",
            "claim": r"$\Psi^{t+1} \le \Psi^0 + f(x^0)$",
        },
        {"initial": "x[0] = x_0", "claim": "norm(x[t+1])^2 <= norm(x[0])^2 + f(x_0)"},
    ),
    "a constant after a mean": case(
        {"step": NOISY},
        {"claim": "𝔼‖x_t − x*‖² ≤ E||x_0 - x^*||^2 * beta^t"},
        {"claim": "mean(norm(x[t] - x_star)^2) <= mean(norm(x0 - x_star)^2)*beta^t"},
    ),
    "frank-wolfe": case(
        {"let": ON_A_SET},
        {
            "step": [
                r"$s_t \in \arg\min_{s \in C} \langle \nabla f(x_t), s \rangle$",
                r"$x_{t+1} = x_t + \frac{2}{t+2}(s_t - x_t)$",
            ]
        },
        {
            "step": [
                "s[t] = linear_minimizer(C, grad(f, x[t]))",
                "x[t+1] = x[t] + 2/(t + 2)*(s[t] - x[t])",
            ]
        },
    ),
}
