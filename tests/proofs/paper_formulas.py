"""Formulas in the styles of papers and of text copied from PDFs, with what each means.

The meanings are model-labelled, and were written down before the reader saw the formulas. A case
gives the keys that differ from those of `STUDY`: first as a paper has them, then in plain text.
"""

STUDY = {
    "assume": ["0 < mu <= L", "0 < q < 1", "C > 0", "sigma >= 0", "gamma > 0"],
    "start": 0,
    "initial": "r[0] <= C",
    "step": "r[t+1] <= q*r[t]",
    "statement": "r[t] <= C",
}


def case(key, written, meant, **others):
    """One key as written, and its meaning: a plain formula for that key, or several keys."""
    meaning = meant if isinstance(meant, dict) else {key: meant}
    return {**others, key: written}, {**others, **meaning}


def claim(written, statement, when=(), **others):
    return case("statement", written, {"statement": statement, "when": when}, **others)


def refused(key, written, advice, **others):
    return {**others, key: written}, advice


def asked(key, written, first, second, **others):
    return *case(key, written, first, **others), case(key, written, second, **others)[1]


NO_SEQUENCE = {"start": None, "initial": None, "step": None}
SIGNS = {"statement": "a*b > 0", **NO_SEQUENCE}

READ = [
    # Claims and their ranges
    claim(
        r"$r_t \leq \frac{4C}{\mu t} \quad \text{for all } t \geq 1.$",
        "r[t] <= 4*C/(mu*t)",
        "t >= 1",
    ),
    claim(r"$r_t \le \frac{C}{t^2}, \qquad \forall\, t \ge 2$", "r[t] <= C/t^2", "t >= 2"),
    claim(r"$r_t \le C q^t \quad \forall t$", "r[t] <= C*q^t"),
    claim(r"$\forall t \ge 1: \; r_t \le C/t$", "r[t] <= C/t", "t >= 1"),
    claim(r"$\forall t \geq 3, \quad r_t \le C/t$", "r[t] <= C/t", "t >= 3"),
    claim(r"$\forall t \quad r_t \le 2C$", "r[t] <= 2*C"),
    claim(r"$(\forall t \ge 1)\quad r_t \le C/t$", "r[t] <= C/t", "t >= 1"),
    claim(r"For every $t \ge 1$, $r_t \le \frac{C}{\sqrt{t}}$.", "r[t] <= C/sqrt(t)", "t >= 1"),
    claim(r"$r_t \le C/t$ for all $t > 0$", "r[t] <= C/t", "t > 0"),
    claim(r"$r_t \le C/t \quad \text{for all $t \ge 1$}$", "r[t] <= C/t", "t >= 1"),
    claim(r"$r_t \le C/t \quad \mbox{for any integer } t \ge 1$", "r[t] <= C/t", "t >= 1"),
    claim(r"$r_t \le \frac{2C}{t} \qquad (t \ge 1)$", "r[t] <= 2*C/t", "t >= 1"),
    claim(r"$r_t \le \frac{2C}{t}, \quad t = 1, 2, \ldots$", "r[t] <= 2*C/t", "1 <= t"),
    claim(r"$r_t \le C \quad (t = 1, \dots, 10)$", "r[t] <= C", "1 <= t <= 10"),
    claim(r"$r_t \le C \quad \forall t \in \{2, 3, \ldots\}$", "r[t] <= C", "2 <= t"),
    claim(r"$r_t \le C/t, \; t \ge 1$", "r[t] <= C/t", "t >= 1"),
    claim(r"$r_t \le C/t \ \ \ t \ge 1$", "r[t] <= C/t", "t >= 1"),
    claim(
        r"$r_t \le C/t \quad \forall t \in \mathbb{N}$", "r[t] <= C/t", start=1, initial="r[1] <= C"
    ),
    claim(r"$r_t \le C \quad \forall t \in \mathbb{N}_0$", "r[t] <= C", "t >= 0"),
    claim(r"$r_t \le C/2 \text{ whenever } t \ge L/\mu$", "r[t] <= C/2", "t >= L/mu"),
    claim(
        r"$r_t \le C \text{ provided that } \gamma \le \tfrac{1}{2L}$",
        "r[t] <= C",
        "gamma <= 1/(2*L)",
    ),
    claim(
        r"$r_t \le C \quad \text{if } \gamma L \le 1 \text{ and } t \ge 2$",
        "r[t] <= C",
        ["gamma*L <= 1", "t >= 2"],
    ),
    claim(r"If $\gamma \le 1/L$, then $r_t \le C$.", "r[t] <= C", "gamma <= 1/L"),
    claim(r"$t \ge 5 \implies r_t \le C/5$", "r[t] <= C/5", "t >= 5"),
    claim(r"$r_t \le \rho^t C, \text{ where } \rho := 1 - \mu/L$", "r[t] <= (1 - mu/L)^t*C"),
    claim(
        r"$r_t \le \frac{\nu}{a + t} \text{ where } \nu = aC \text{ and } a = 2L/\mu$",
        "r[t] <= 2*L/mu*C/(2*L/mu + t)",
    ),
    claim(r"$r_t \le C \text{ with } q = \tfrac12$", "r[t] <= C", "q == 1/2"),
    claim(
        r"$\begin{aligned} r_t &\le C/t && \forall t \ge 1 \end{aligned}$", "r[t] <= C/t", "t >= 1"
    ),
    claim(r"$r_t \le C/t \quad \mathrm{for} \ t \ge 1$", "r[t] <= C/t", "t >= 1"),
    claim(r"$r_t \le C/t \quad {\rm for~all}~ t \ge 1$", "r[t] <= C/t", "t >= 1"),
    claim(r"$r_t \le C/t \quad for \; all \; t \ge 1$", "r[t] <= C/t", "t >= 1"),
    claim(r"$\ln(1+x) \le x, \quad x > -1$", "log(1 + x) <= x", "x > -1", **NO_SEQUENCE),
    claim(r"$1 + x \le e^x \quad \forall x \in \mathbb{R}$", "1 + x <= exp(x)", **NO_SEQUENCE),
    claim(
        r"$2\sqrt{xy} \le x + y \text{ for all } x, y \ge 0$",
        "2*sqrt(x*y) <= x + y",
        ["x >= 0", "y >= 0"],
        **NO_SEQUENCE,
    ),
    claim("r[t] <= C/t for t >= 1", "r[t] <= C/t", "t >= 1"),
    claim("r[t] <= C/t if t >= 1", "r[t] <= C/t", "t >= 1"),
    claim(
        "r[t] <= (C if t < 3 else C/t) for all t >= 1", "r[t] <= (C if t < 3 else C/t)", "t >= 1"
    ),
    claim("rₜ ≤ 2σ²/(μ·t) for all t ≥ 1", "r[t] <= 2*sigma^2/(mu*t)", "t >= 1"),
    claim("rₜ ≤ C/μ ∀t ≥ 1.", "r[t] <= C/mu", "t >= 1"),
    claim("rₜ ≤ C/t², t = 1, 2, . . .", "r[t] <= C/t^2", "1 <= t"),
    claim("rₜ ≤ C/t (t ≥ 1)", "r[t] <= C/t", "t >= 1"),
    claim("rₜ ≤ κ·C where κ = L/μ", "r[t] <= L/mu*C"),
    claim("rₜ ≤ γ whenever t ≥ 4", "r[t] <= gamma", "t >= 4"),
    claim(
        [r"$r_t \le C/t \quad (t \ge 1)$", r"$r_t \le C$"],
        ["(r[t] if t >= 1 else 0) <= (C/t if t >= 1 else 0)", "r[t] <= C"],
    ),
    # Equation numbers
    claim(r"$r_t \le C q^t. \qquad (3.2a)$", "r[t] <= C*q^t"),
    claim(r"$r_t \le C q^t \tag{A.4}$", "r[t] <= C*q^t"),
    claim(r"$$r_t \le 2C \eqno(7)$$", "r[t] <= 2*C"),
    claim(r"$r_t \le 2C \quad \text{(17)}$", "r[t] <= 2*C"),
    claim(r"$r_t \le 2C \quad (\star)$", "r[t] <= 2*C"),
    claim(r"\[ r_t \le 2C \] (4)", "r[t] <= 2*C"),
    claim(r"$r_t \le C/t \quad \forall t \ge 1. \qquad (9)$", "r[t] <= C/t", "t >= 1"),
    claim("rₜ ≤ (1 − γμ)ᵗ·C + 2γσ²/μ. (23)", "r[t] <= (1 - gamma*mu)^t*C + 2*gamma*sigma^2/mu"),
    claim("rₜ ≤ C/μ (2.11)", "r[t] <= C/mu"),
    claim("(5)    rₜ ≤ C", "r[t] <= C"),
    claim("rₜ ≤ σ² (B.3)", "r[t] <= sigma^2"),
    # Products stay products
    claim(r"$r_t \le 2\,\mu \; C$", "r[t] <= 2*mu*C"),
    claim(r"$r_t \le \frac{4}{\mu(t+1)} + L(1 - q)^t$", "r[t] <= 4/(mu*(t + 1)) + L*(1 - q)^t"),
    claim(r"$0 \le \gamma\, r_t \le C$", "0 <= gamma*r[t] <= C"),
    claim(r"$r_t \le C \\ \quad - \mu \\ \le C$", "r[t] <= C - mu <= C"),
    claim(r"$r_t \le \ln (2) + C \cdot (3)$", "r[t] <= log(2) + C*3"),
    claim(r"$r_t \le \mathrm{gap} + 2\,\mathrm{tol}$", "r[t] <= gap + 2*tol"),
    claim(r"$r_t \le 2\,\text{gap}$", "r[t] <= 2*gap", assume=[r"$\text{gap} > 0$"]),
    claim(r"$a^3 + b^3 + c^3 \ge 3abc$", "a^3 + b^3 + c^3 >= 3*a*b*c", **NO_SEQUENCE),
    # Assumptions
    case("assume", r"$a > 0, \quad b \ge 2$", ["a > 0", "b >= 2"], **SIGNS),
    case("assume", r"$0 < a, \qquad b < 1$", ["0 < a", "b < 1"], **SIGNS),
    case("assume", r"$a \ge 2; \; b \ge 3$", ["a >= 2", "b >= 3"], **SIGNS),
    case("assume", r"$a \in (0, 1) \quad b \in [1, \infty)$", ["0 < a < 1", "1 <= b"], **SIGNS),
    case("assume", r"$a > 0 \; b > 0$", ["a > 0", "b > 0"], **SIGNS),
    case("assume", r"$c \ge 2 \qquad a, b > 0$", ["c >= 2", "a > 0", "b > 0"], **SIGNS),
    case("assume", r"$a \le 1/b \text{ with } b > 0$", ["a <= 1/b", "b > 0"], **SIGNS),
    case("assume", r"$a > 0$ and $b > 0$", ["a > 0", "b > 0"], **SIGNS),
    case(
        "assume",
        r"$a \in \{1, 2, \dots\}, \ b \in \mathbb{R}$",
        ["1 <= a", "integer(a)", "real(b)"],
        **SIGNS,
    ),
    case("assume", "a ≥ 2\u2003b ≥ 3", ["a >= 2", "b >= 3"], **SIGNS),
    case("assume", "a > 0 β > 0; b ∈ ℝ", ["a > 0", "beta > 0", "real(b)"], **SIGNS),
    case("when", r"$t = 2, 3, \dots$", "2 <= t"),
    case("when", r"$\text{for } t \ge 2 \quad \gamma \le 1$", ["gamma <= 1", "t >= 2"]),
    case("when", r"$r_t \ge 0 \quad \forall t$", {"claim_always": "r[t] >= 0"}),
    # Steps, their ranges and their abbreviations
    case(
        "step",
        r"$r_{t+1} \le (1 - \gamma\mu) r_t + \gamma^2\sigma^2, \quad t = 0, 1, 2, \dots$",
        "r[t+1] <= (1 - gamma*mu)*r[t] + gamma^2*sigma^2",
    ),
    case("step", r"$r_{t+1} \le q r_t \quad \forall t \in \mathbb{N}$", "r[t+1] <= q*r[t]"),
    case("step", r"$r_{t+1} \le q r_t \; t \ge 0$", "r[t+1] <= q*r[t]"),
    case("step", r"$r_{t+1} \le q r_t \quad (t \ge 2)$", "r[t+3] <= q*r[t+2]"),
    case(
        "step",
        r"$r_{t+1} \le r_t/t, \ t \ge 1$",
        {"step": "r[t+1] <= r[t]/t", "start": 1},
        start=None,
        initial="r[1] <= C",
    ),
    case(
        "step",
        r"$r_{t+1} \le q r_t \text{ for } t > 0$",
        {"step": "r[t+2] <= q*r[t+1]", "start": 0},
        start=None,
    ),
    case(
        "step",
        r"$r_{t+1} \le (1 - \mu\eta_t) r_t, \text{ where } \eta_t = \frac{1}{L(t+1)}$",
        {"step": "r[t+1] <= (1 - mu*eta)*r[t]", "define": {"eta": "1/(L*(t + 1))"}},
    ),
    case(
        "step",
        r"$r_{t+1} \le a r_t \text{ where } 0 < a < 1$",
        {"step": "r[t+1] <= a*r[t]", "assume": ["C > 0", "0 < a < 1"]},
        assume=["C > 0"],
    ),
    case(
        "step",
        r"$r_{t+1} \le r_t - g_t, \text{ with } g_t \ge 0$",
        {"step": "r[t+1] <= r[t] - g[t]", "always": "g[t] >= 0"},
    ),
    case(
        "step",
        r"$r_{t+1} = q r_t \text{ with } r_0 = 1$",
        {"step": "r[t+1] == q*r[t]", "initial": "r[0] == 1"},
        initial=None,
    ),
    case(
        "step",
        r"$r_{t+1} \le q r_t + s_t, \qquad s_{t+1} \le q s_t \qquad \forall t \ge 0$",
        ["r[t+1] <= q*r[t] + s[t]", "s[t+1] <= q*s[t]"],
    ),
    case("step", "rₜ₊₁ ≤ (1 − γμ)·rₜ for all t ≥ 0, (14)", "r[t+1] <= (1 - gamma*mu)*r[t]"),
    case("always", r"$r_t \ge 0 \quad \text{for every } t$", "r[t] >= 0"),
    case("always", r"$r_t \le 1 \quad (t \ge 1)$", "r[t+1] <= 1"),
    case("initial", r"$r_0 = 1 \qquad r_1 = q$", ["r[0] == 1", "r[1] == q"]),
    case("initial", r"$r_t \le C \text{ for } t = 0, 1$", ["r[0] <= C", "r[1] <= C"]),
    case(
        "invariant",
        r"$r_t \le q C \quad \forall t \ge 1$",
        {"invariant": {"statement": "r[t] <= q*C", "when": "t >= 1"}},
    ),
    case(
        "define",
        {"a": r"$\frac{1}{t+1} \qquad t \ge 0$"},
        {"define": {"a": "1/(t + 1)"}},
        statement="r[t] <= a",
    ),
    case(
        "define",
        {"a": r"$1 - 1/\kappa, \text{ where } \kappa = L/\mu$"},
        {"define": {"kappa": "L/mu", "a": "1 - 1/kappa"}},
        statement="r[t] <= a",
    ),
    case(
        "define",
        {"eta": r"$\eta_t := \frac{1}{t+a}, \text{ where } a = 2L$"},
        {"define": {"a": "2*L", "eta": "1/(t + a)"}},
        statement="r[t] <= eta",
    ),
    # Symbols
    claim(r"$r_t \le \frac{\pi^2}{6} C$", "r[t] <= π^2/6*C"),
    claim(r"$r_t \le \pi$", "r[t] <= pi", assume=[r"$\pi \in (0, 1)$"]),
    claim(r"$r_t \le e^2$", "r[t] <= e^2", assume=["e > 0"]),
    claim(
        r"$r_t \le \mathcal{L} + \mathbf{L} + \mathfrak{L} + \mathscr{L} + L$",
        "r[t] <= L_cal + L_bf + L_frak + L_scr + L",
    ),
    claim("rₜ ≤ ℒ + 𝐋 + 𝔏 + 𝕃 + 𝐿", "r[t] <= L_cal + L_bf + L_frak + L_bb + L"),
    claim(r"$\mathbf{D} \ge 0$", "D >= 0"),
    claim(r"$L_* \le L^*$", "L_star <= L_ast"),
    claim(r"$L^\star \le L$", "L_star <= L"),
    claim("L∗ − μ ≥ 0", "L_star - mu >= 0"),
    claim("L ∗ C ≥ L^*", "L*C >= L_star"),
    claim(r"$\epsilon \le \varepsilon_0$", "epsilon <= epsilon_var_0"),
    claim("ϕ ≤ φ", "phi <= phi_var"),
    claim(r"$\varepsilon > 0$", "epsilon > 0"),
    claim(r"$\ell \le l$", "ell <= l"),
    claim(r"$a_{12} \le a_{1,2}$", "a_12 <= a_1_2"),
    claim("L̂ ≤ L̄", "L_hat <= L_bar"),
    claim(
        r"$\hat{x_{t+1}} \le \hat x_t + \hat{x_0}$",
        "x_hat[t+1] <= x_hat[t] + x_hat[0]",
        step="x_hat[t+1] <= x_hat[t]",
        initial=None,
    ),
    case("step", r"$r_{t+1} \le x_{t,i} + x_{i,t+1}$", "r[t+1] <= x_i[t] + x_i[t+1]"),
    # Less tidy typing
    claim(
        r"$r_t \leqslant \frac{2LC}{t+4}\,, \qquad t \geqslant 0\,.$",
        "r[t] <= 2*L*C/(t + 4)",
        "t >= 0",
    ),
    claim(r"$r_{t} \le C \quad \textrm{for}\quad t=1,2,\cdots$", "r[t] <= C", "1 <= t"),
    claim(r"$r_t \le C \hspace{1cm} \forall t>0$", "r[t] <= C", "t > 0"),
    claim(r"$r_t \le C, \forall t \in [T]$", "r[t] <= C", "1 <= t <= T"),
    claim(r"$r_t \le C \quad \text{for } 1 \le t \le T$", "r[t] <= C", "1 <= t <= T"),
    claim(r"$r_t \le C \quad \left(t \ge 1\right)$", "r[t] <= C", "t >= 1"),
    claim(r"$r_t \le C \quad \text{(for all } t \ge 1\text{)}$", "r[t] <= C", "t >= 1"),
    claim(r"$r_t \le C \quad (\text{for } t \ge 1)$", "r[t] <= C", "t >= 1"),
    claim(
        r"$r_t \le C \quad \text{for all } t \ge 1, \ \gamma \le 1/L$",
        "r[t] <= C",
        ["t >= 1", "gamma <= 1/L"],
    ),
    claim(
        r"$r_t \le C \quad \forall t \ge T_0 := \lceil L/\mu \rceil$",
        "r[t] <= C",
        ["t >= T_0", "T_0 == ceil(L/mu)"],
    ),
    claim(
        r"$r_t \le \epsilon \text{ as soon as } t \ge C/\epsilon$",
        "r[t] <= epsilon",
        "t >= C/epsilon",
    ),
    claim(r"$r_t \le C \quad \forall_{t \ge 1}$", "r[t] <= C", "t >= 1"),
    claim(r"$0 \le r_t \le \frac{C}{t} \quad t \ge 1$", "0 <= r[t] <= C/t", "t >= 1"),
    claim(
        r"$r_t \ge 0 \text{ and } r_t \le C \text{ for all } t \ge 1$",
        ["r[t] >= 0", "r[t] <= C"],
        "t >= 1",
    ),
    claim(r"$\forall t \ge 1, \; 0 \le r_t, \; r_t \le C$", ["0 <= r[t]", "r[t] <= C"], "t >= 1"),
    claim(r"$\forall x, y \in \mathbb{R}: x^2 + y^2 \ge 2xy$", "x^2 + y^2 >= 2*x*y", **NO_SEQUENCE),
    claim(r"$\forall x > 0, \; \ln x \le x - 1$", "log(x) <= x - 1", "x > 0", **NO_SEQUENCE),
    claim(r"$\forall x, \; x^2 \ge 0$", "x^2 >= 0", **NO_SEQUENCE),
    claim(
        r"$(1 - x)^n \ge 1 - nx \quad (0 \le x \le 1, \ n \ge 1)$",
        "(1 - x)^n >= 1 - n*x",
        ["0 <= x <= 1", "n >= 1"],
        **NO_SEQUENCE,
    ),
    claim(r"$x(1 - x) \le \tfrac14$", "x*(1 - x) <= 1/4", **NO_SEQUENCE),
    claim(
        r"$r_t \le \begin{cases} C & \text{if } t \le 2, \\ C/t, & \text{otherwise}. \end{cases}$",
        "r[t] <= (C if t <= 2 else C/t)",
    ),
    claim(
        r"$r_t \le \begin{cases} C, & t \le 2 \text{ and } q < 1 \\ C/t & \text{else} \end{cases}"
        r" \quad \forall t \ge 1$",
        "r[t] <= (C if t <= 2 and q < 1 else C/t)",
        "t >= 1",
    ),
    claim(
        r"$r_t \le C \left(1 - \frac{\mu}{L}\right)^{t} \quad \quad \text{(2.1.14)}$",
        "r[t] <= C*(1 - mu/L)^t",
    ),
    claim(r"$r_t \le \max\{C, \; L\} \quad (iii)$", "r[t] <= max(C, L)"),
    claim(r"$r_t \le C \left(\frac{\mu}{L}\right)^t$", "r[t] <= C*(mu/L)^t"),
    claim(r"$r_t \le C \qquad \qquad (12')$", "r[t] <= C"),
    claim(r"$r_t \le C$  (Eq. 4)", "r[t] <= C"),
    claim(r"$r_t \le C \qquad \left(12\right)$", "r[t] <= C"),
    claim("rₜ ≤ C/t for t = 1, …, T", "r[t] <= C/t", "1 <= t <= T"),
    claim("rₜ ≤ C, ∀ t ∈ ℕ₀", "r[t] <= C", "t >= 0"),
    claim("rₜ ≤ 2·μ t ≥ 1", "r[t] <= 2*mu", "t >= 1"),
    claim("For all t ≥ 1, rₜ ≤ C/t.", "r[t] <= C/t", "t >= 1"),
    claim("rₜ ≤ C/t,\n  t ≥ 1", "r[t] <= C/t", "t >= 1"),
    claim("r[t]  <=  C  -  mu", "r[t] <= C - mu"),
    claim("rₜ ≤ C (12) for all t ≥ 1", "r[t] <= C", "t >= 1"),
    claim("r[t] <= 2 * (3)", "r[t] <= 2*3"),
    claim("r[t] <= sqrt (2)", "r[t] <= sqrt(2)"),
    claim("0 ≤ 2γμ ≤ 1", "0 <= 2*gamma*mu <= 1"),
    claim("rₜ ≤ γ∗C", "r[t] <= gamma*C"),
    claim("rₜ ≤ (σ∗)²/μ", "r[t] <= sigma_star^2/mu"),
    claim("rₜ ≤ σ²∗/μ", "r[t] <= sigma_star^2/mu"),
    claim("r[t] <= tol + it + given + real", "r[t] <= (tol) + (it) + (given) + (real)"),
    case(
        "step",
        r"$r_{t+1} \le q r_t, \quad \text{for } t \ge 0, \text{ where } q \le \frac12$",
        {"step": "r[t+1] <= q*r[t]", "assume": ["q > 0", "q <= 1/2"]},
        assume=["q > 0"],
    ),
    case(
        "step",
        r"$r_0 = 1, \quad r_{t+1} = q r_t \quad (t \ge 0)$",
        ["r[0] == 1", "r[t+1] == q*r[t]"],
    ),
    case(
        "step", "rₜ₊₁ ≤ q·rₜ    (1)\nsₜ₊₁ ≤ q·sₜ    (2)", ["r[t+1] <= q*r[t]", "s[t+1] <= q*s[t]"]
    ),
    case(
        "step",
        r"$\begin{aligned} r_{t+1} &\le q r_t, & t &\ge 0 \end{aligned}$",
        "r[t+1] <= q*r[t]",
    ),
    case("step", r"$r_{t+1} \le q r_t \\ t \ge 0$", "r[t+1] <= q*r[t]"),
    case("assume", r"$a, b \in \mathbb{R}_{>0}$", ["a > 0", "b > 0"], **SIGNS),
    case("assume", r"$a = 2 \quad b = 3$", ["a == 2", "b == 3"], **SIGNS),
    case("assume", r"$a > 2 \qquad 1 < b$", ["a > 2", "1 < b"], **SIGNS),
    case("assume", r"$a \ge 0 \qquad -1 \le b \le 1$", ["a >= 0", "-1 <= b <= 1"], **SIGNS),
    case("assume", r"$a \le 3 \quad (b > 0)$", ["a <= 3", "b > 0"], **SIGNS),
]

REFUSED = [
    refused("statement", r"$r_t \le g^{-1}(x + 1)$", "function"),
    refused(
        "statement", r"$\Psi^t \le q^t \Psi^0$", "can be a power", assume=[r"$\Psi^0 > 0$", "q > 0"]
    ),
    refused("assume", "C <= 1,5*q <= 7", "decimals take a point"),
    refused("step", r"$r_{t+1} \le \phi_t(r_t + 1)$", "function"),
    refused("statement", r"$r_t = \mathcal{O}(1/\sqrt{t})$", "rateproof find"),
    refused(
        "statement", r"$r_t \le \tilde{O}\left(\frac{\sigma^2}{\mu t}\right)$", "rateproof find"
    ),
    refused("statement", r"$r_t \le \widetilde{\mathcal{O}}(q^t)$", "rateproof find"),
    refused("statement", r"$r_t = \Theta(t^{-2})$", "rateproof find"),
    refused("statement", r"$r_t \ge \Omega(1/t)$", "rateproof find"),
    refused("statement", r"$r_t \le C/t + o(1/t)$", "rateproof find"),
    refused("statement", "rₜ ≤ 𝒪(1/t)", "rateproof find"),
    refused("statement", "r[t] <= O(1/t)", "rateproof find"),
    refused("statement", r"$D_f(x, y) \ge 0$", "function"),
    refused("statement", r"$\psi(a + b) \le \psi(a - b)$", "function"),
    refused("statement", r"$\mathrm{Var}(a + b) \ge 0$", "function"),
    refused("statement", r"$E[r_t] \le C$", "function"),
    refused("statement", r"$L(r_t) \le C$", "function or a product"),
    refused("statement", r"$\sigma^2(r_t) \le C$", "function or a product"),
    refused("statement", r"$f(x + y) \le 1$", "function or a product", assume=["f > 0"]),
    refused("statement", "φ(x + y) ≤ φ(x − y)", "function"),
    refused("statement", r"$\ell_t(x) \ge 0$", "function"),
    refused("statement", r"$r_t \le c^{(1)}$", "ambiguous"),
    refused("statement", "rₜ ≤ c⁽²⁾", "ambiguous"),
    refused("statement", r"$r_t \le L^{\mathrm{avg}}$", "label"),
    refused("statement", r"$r_t \le C \quad \text{almost surely}$", "words"),
    refused("statement", r"$r_t \le C \quad \text{a.s.}$", "words"),
    refused("statement", r"$r_t \le C \quad \text{eventually}$", "words"),
    refused("statement", r"$r_t \le \text{const}/t$", "words"),
    refused("statement", r"$r_t \le C \; eventually$", "word"),
    refused("statement", "rₜ ≤ σ² eventually", "words"),
    refused("statement", r"$r_t \le C \text{ for large } t$", "words"),
    refused("statement", r"$r_t \le c/t \text{ for some } c > 0$", "never some"),
    refused("statement", r"$\exists c > 0: r_t \le c$", "never some"),
    refused("statement", r"$r_t \le C \quad \forall k \ge 1$", 'index = "k"'),
    refused("statement", r"$t^2 \ge t \quad \forall t \in \mathbb{R}$", "whole number"),
    refused("statement", r"$r_t \le C, \quad t = 0, 2, 4, \dots$", "steps of 1"),
    refused(
        "statement",
        r"$r_t \le C \quad \forall t \ge 0$",
        "first index is 1",
        start=1,
        initial="r[1] <= C",
    ),
    refused(
        "statement",
        r"$r_t \le C \text{ for } t \ge 1, \quad r_t \ge 0 \text{ for } t \ge 2$",
        "list entry",
    ),
    refused("statement", "L* - mu >= 0", "ambiguous"),
    refused(
        "step",
        r"$r_{t+1} \le q r_t \quad \forall t \ge 0$",
        "start at 1",
        start=1,
        initial="r[1] <= C",
    ),
    refused("step", r"$r_{t+1} \le q r_t \text{ if } g_t \ge 1$", "g[t] >= 1"),
    refused("step", r"$r_{t+1} \le a r_t \quad \forall a > 0$", "for all a"),
    refused("step", r"$x^{t+1} \le q x^t$", "x[t+1]", initial=None, statement=r"$x^t \le x^0$"),
    refused("step", r"$r_{t+1} \le L_{i_t} r_t$", "not supported"),
    refused("statement", r"$r_t \le C \quad \text{as } t \to \infty$", "words"),
    refused("statement", r"$r_t \le C \quad \text{w.p. } 1 - \delta$", "words"),
    refused("statement", r"$r_t \le C \text{ with probability } 1 - \delta$", "words"),
    refused("statement", r"$r_t \le C \quad \text{for even } t$", "words"),
    refused("statement", r"$r_t \le C \text{ or } r_t \ge L$", "`or`"),
    refused("statement", r"$r_t \le C \text{ if and only if } q \le 1$", "words"),
    refused("statement", r"$r_t \le C \quad \text{(Young)}$", "words"),
    refused("statement", r"$r_t \le C \qquad (a)$", "ambiguous"),
    refused("statement", r"$r_t \le \frac{C}{2} \qquad (\mathrm{PL})$", "ambiguous"),
    refused("statement", r"$r_t \le \frac{C}{2} \quad [12]$", "ambiguous"),
    refused("statement", r"$r_t \le C q^t \qquad 12$", "a label"),
    refused("statement", "rₜ ≤ 2γ or rₜ ≥ L", "`or`"),
    refused("statement", "rₜ ≤ σ² a.s.", "cannot"),
    refused("statement", r"$r_t \le \mathrm{poly}(L/\mu)$", "function"),
    refused("statement", r"$r_t \le g(t + 1) + g(t + 2)$", "function"),
    refused("statement", r"$r_t \le \Theta(q^t)$", "find", assume=["0 < q < 1"]),
    refused("statement", r"$r_t \le V(x, y)$", "function", assume=["V > 0"]),
    refused("statement", r"$r_t \le h_t(x_t - y) + h_t(y)$", "function"),
    refused(
        "statement", r"$t^2 \ge t \text{ for all } t \in [0, 1]$", "whole number", **NO_SEQUENCE
    ),
    refused("statement", r"$r_t \le C \quad \forall i$", "has no i"),
    refused("assume", r"$C > 0 \text{ constant}$", "words"),
    refused("assume", r"$C > 0 \quad \text{fixed}$", "words"),
    refused("assume", r"$C \ge x \quad \forall x \in (0, 1)$", "for all x"),
]

ASKED = [
    asked(
        "statement",
        r"$r_t \le \frac{C}{2} \; \frac{1}{t+1} \le C$",
        "r[t] <= C/2*(1/(t + 1)) <= C",
        ["r[t] <= C/2", "1/(t + 1) <= C"],
    ),
    asked(
        "statement",
        r"$r_t \le \eta^t$",
        "r[t] <= (eta)^(t)",
        "r[t] <= eta[t]",
        define={"eta": "1/(t + 2)"},
    ),
    asked("statement", "rₜ ≤ Φ⁰·qᵗ", "r[t] <= (Phi)^(0)*q^t", "r[t] <= Phi_0*q^t"),
    asked(
        "statement",
        "r[t] <= C*e^(-t)",
        "r[t] <= C*exp(-t)",
        {"statement": "r[t] <= C*e^(-t)", "real": "e"},
    ),
    asked("statement", "r[t] <= pi*C", "r[t] <= π*C", {"statement": "r[t] <= pi*C", "real": "pi"}),
    asked(
        "step",
        r"$r_{t+1} \le q r_t + e$",
        "r[t+1] <= q*r[t] + exp(1)",
        {"step": "r[t+1] <= q*r[t] + e", "real": "e"},
    ),
    asked(
        "statement",
        r"$r_t \le C \quad \forall t \in \mathbb{N}$",
        "r[t] <= C",
        {"statement": "r[t] <= C", "when": "t >= 1"},
    ),
    asked(
        "statement",
        r"$r_t \le C, \quad q \le 1/2$",
        ["r[t] <= C", "q <= 1/2"],
        {"statement": "r[t] <= C", "when": "q <= 1/2"},
    ),
    asked("statement", r"$r_t \le \frac{C}{2} (12)$", "r[t] <= C/2*12", "r[t] <= C/2"),
    asked("assume", r"$a \le 2 \; b \le 3$", "a <= 2*b <= 3", ["a <= 2", "b <= 3"], **SIGNS),
    asked(
        "assume",
        r"$a > 0 \text{ if } b > 0$",
        ["a > 0", "b > 0"],
        "(a if b > 0 else 1) > (0 if b > 0 else 0)",
        **SIGNS,
    ),
    asked(
        "statement",
        ["ℒ ≥ 0", r"$\mathcal{L} \le 1$"],
        ["L_cal >= 0", "L_cal <= 1"],
        ["L_scr >= 0", "L_cal <= 1"],
    ),
]
