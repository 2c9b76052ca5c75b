"""True lemmas: each function gives requirements and a domain. `wrong` strengthens one too far."""

from tests.proofs.one_step.multipliers.lemma_forms import (
    ONE,
    STAR,
    ZERO,
    L,
    cocoercive,
    convex,
    eta,
    interpolation,
    lam,
    monotone_lipschitz,
    mu,
    named,
    omega,
    p,
    pairs,
    q,
    requirement,
    t,
    textbook,
    upper,
)

LEMMAS = {}
x, y, z, g, h, k, e, d, s, u = named("x y z g h k e d s u")
fx, fy, fz, hx, hy, variance = named("fx fy fz hx hy variance")


def lemma(function):
    LEMMAS[function.__name__] = function
    return function


def steps(longest):
    """0 < mu < L, 0 < eta < longest(L, mu), t >= 0, lam >= 1, and p, q in (0, 1)."""

    def domain(share, positive):
        large = positive()
        small = large * share()
        eta, t = longest(large, small) * share(), int(positive())
        others = {"p": share(), "q": share(), "lam": 1 + positive()}
        return {"L": large, "mu": small, "eta": eta, "t": t, **others}

    return domain


SHORT = steps(lambda L, mu: 1 / L)


@lemma
def sgd(wrong=0):
    goal = (1 - (1 + wrong) * mu * eta) * x**2 + eta**2 * variance - (x - eta * (g + e)) ** 2
    facts = [*textbook(STAR, (x, g, fx), mu=mu), variance - e**2]
    return [requirement(goal, facts, [x, g, e], orthogonal=[(e, x), (e, g)])], SHORT


@lemma
def sgd_with_equations():
    goal = (1 - mu * eta) * x**2 + eta**2 * variance - (x - eta * (g + e)) ** 2
    facts = [*textbook(STAR, (x, g, fx), mu=mu), variance - e**2]
    return [requirement(goal, facts, [x, g, e], equations=[e @ x, e @ g])], SHORT


@lemma
def tight_gradient_descent(wrong=0):
    goal = (1 - mu * eta) ** (2 + wrong) * x**2 - (x - eta * g) ** 2
    facts = interpolation(STAR, (x, g, fx), (x - eta * g, h, fy))
    return [requirement(goal, facts, [x, g, h])], steps(lambda L, mu: 2 / (L + mu))


@lemma
def tight_function_values():
    facts = interpolation(STAR, (x, g, fx), (x - eta * g, h, fy))
    goal = (1 - mu * eta) ** 2 * fx - fy
    return [requirement(goal, facts, [x, g, h])], steps(lambda L, mu: 2 / (L + mu))


@lemma
def convex_potential(wrong=0):
    after = x - g / L
    goal = t * fx + L / 2 * x**2 - (t + 1 + 3 * wrong) * fy - L / 2 * after**2
    return [requirement(goal, textbook(STAR, (x, g, fx), (after, h, fy)), [x, g, h])], SHORT


@lemma
def nesterov(wrong=0):
    between = (1 - 1 / lam) * x + z / lam
    facts = textbook(STAR, (x, g, fx), (between, h, fy), (between - h / L, k, fz))
    before = (lam**2 - (1 + 2 * wrong) * lam) * fx + L / 2 * z**2
    goal = before - lam**2 * fz - L / 2 * (z - lam * h / L) ** 2
    return [requirement(goal, facts, [x, z, g, h, k])], SHORT


@lemma
def nesterov_strongly_convex():
    after = y - h / L
    ahead = after + (1 - q) / (1 + q) * (after - x)

    def potential(x, y, value):
        return value + q**2 * L / 2 * (x + (1 + q) / q * (y - x)) ** 2

    goal = (1 - q) * potential(x, y, fx) - potential(after, ahead, fz)
    facts = textbook(STAR, (x, g, fx), (y, h, fy), (after, k, fz), mu=q**2 * L)
    return [requirement(goal, facts, [x, y, g, h, k])], SHORT


@lemma
def fista():
    between = (1 - 1 / lam) * x + z / lam
    after = between - (h + s) / L
    facts = textbook((ZERO, d, ZERO), (x, g, fx), (between, h, fy), (after, k, fz))
    facts += convex((ZERO, -d, ZERO), (x, u, hx), (after, s, hy))
    before = (lam**2 - lam) * (fx + hx) + L / 2 * z**2
    goal = before - lam**2 * (fz + hy) - L / 2 * (z - lam * (h + s) / L) ** 2
    return [requirement(goal, facts, [x, z, g, h, k, s, u, d])], SHORT


@lemma
def proximal_sgd():
    after = x - eta * (g + e + s)
    facts = textbook((ZERO, d, ZERO), (x, g, fx), mu=mu) + convex((ZERO, -d, ZERO), (after, s, hy))
    goal = (1 - mu * eta) * x**2 + eta**2 * variance - after**2
    noise = [(e, x), (e, g), (e, d)]
    return [requirement(goal, [*facts, variance - e**2], [x, g, d, e, s], orthogonal=noise)], SHORT


@lemma
def douglas_rachford():
    # With w = x + eta g, and the gradient at the solution moved to zero.
    after = x - eta * g - eta * s
    facts = interpolation(STAR, (x, g, fx)) + convex(STAR, (after, s, hy))
    goal = (x + eta * g) ** 2 / (1 + eta * mu) ** 2 - (after + eta * g) ** 2
    return [requirement(goal, facts, [x, g, s])], steps(lambda L, mu: 2 / (L + mu))


@lemma
def extragradient(wrong=0):
    facts = monotone_lipschitz(STAR, (x, g), (x - eta * g, h))
    goal = x**2 - eta**2 * (1 - (1 - wrong) * eta**2 * L**2) * g**2 - (x - eta * h) ** 2
    return [requirement(goal, facts, [x, g, h])], SHORT


@lemma
def extragradient_last_iterate():
    facts = monotone_lipschitz(STAR, (x, g), (x - eta * g, h), (x - eta * h, k))
    return [requirement(g**2 - k**2, facts, [x, g, h, k])], SHORT


@lemma
def past_extragradient():
    middle = x - eta * g
    facts = monotone_lipschitz(STAR, (y, g), (middle, h), (x, k))
    goal = x**2 + (x - y) ** 2 / 2 - (x - eta * h) ** 2 - (eta * (h - g)) ** 2 / 2
    return [requirement(goal, facts, [x, y, g, h, k])], steps(lambda L, mu: 1 / (3 * L))


@lemma
def halpern():
    after = z / (t + 2) + (t + 1) / (t + 2) * g

    def potential(n, x, image):
        return n * (n + 1) / 2 * (x - image) ** 2 + (n + 1) * ((x - image) @ (x - z))

    facts = [a**2 - b**2 for a, b in pairs(STAR, (x, g), (after, h))]
    goal = potential(t, x, g) - potential(t + 1, after, h)
    return [requirement(goal, facts, [x, z, g, h])], SHORT


@lemma
def krasnoselskii_mann():
    after = (1 - p) * x + p * g
    facts = [a**2 - b**2 for a, b in pairs(STAR, (x, g), (after, h))]
    weight = p * (1 - p)
    goal = x**2 + t * weight * (x - g) ** 2 - after**2 - (t + 1) * weight * (after - h) ** 2
    return [requirement(goal, facts, [x, g, h])], SHORT


@lemma
def proximal_point():
    after = x - eta * h
    goal = 2 * eta * t * fx + x**2 - 2 * eta * (t + 1) * fy - after**2
    return [requirement(goal, convex(STAR, (x, g, fx), (after, h, fy)), [x, g, h])], SHORT


@lemma
def heavy_ball():
    after = x - eta * g + p * (x - y)

    def potential(x, before, value):
        return value + p / (2 * eta) * (x - before) ** 2

    def domain(share, positive):
        large, momentum = positive(), share()
        return {"L": large, "p": momentum, "eta": 2 * (1 - momentum) / large * share()}

    facts = textbook(STAR, (y, k, fz), (x, g, fx), (after, h, fy))
    goal = potential(x, y, fx) - potential(after, x, fy)
    return [requirement(goal, facts, [x, y, g, h, k])], domain


@lemma
def error_feedback():
    # q = sqrt(1 - alpha), y is the estimate of g, and e the error of the compressor.
    step = (1 - q) / L
    after = x - step * y
    facts = upper((x, g, fx), (after, h, fy))
    facts += [L**2 * (after - x) ** 2 - (h - g) ** 2, q**2 * (h - y) ** 2 - e**2]
    goal = fx + (y - g) ** 2 / (2 * L) - step / 2 * g**2 - fy - e**2 / (2 * L)
    return [requirement(goal, facts, [x, y, g, h, e])], SHORT


@lemma
def loopless_svrg():
    # e, d and s are the noise of a component's gradient at x, at y and at the solution.
    facts = textbook(STAR, (x, g, fx), (y, h, fy), mu=mu)
    facts += textbook((ZERO, s, ZERO), (x, g + e, fx), (y, h + d, fy))
    at_x, at_y = (g + e - s) ** 2, (h + d - s) ** 2
    before = (1 - mu * eta) * x**2 + (1 - p / 2) * 4 * eta**2 / p * at_y
    goal = before - (x - eta * (g + e - d)) ** 2 - 4 * eta**2 / p * (p * at_x + (1 - p) * at_y)
    noise = [(a, b) for a in (e, d, s) for b in (x, y, g, h)]
    asked = requirement(goal, facts, [x, y, g, h, e, d, s], orthogonal=noise)
    return [asked], steps(lambda L, mu: 1 / (6 * L))


@lemma
def page():
    # y estimates g, and e is the noise of a difference of gradients. The step is p/(2L) at most.
    step = p * eta / 2
    after = x - step * y
    facts = [*upper((x, g, fx), (after, h, fy)), L**2 * (after - x) ** 2 - (h - g + e) ** 2]
    error = step / (2 * p) * ((y - g) ** 2 - (1 - p) * (y - g + e) ** 2)
    noise = [(e, v) for v in (x, y, g, h)]
    goal = fx - fy - step / 2 * g**2 + error
    return [requirement(goal, facts, [x, y, g, h, e], orthogonal=noise)], SHORT


@lemma
def diana():
    def domain(share, positive):
        large, noise = positive(), positive()
        step = share() / (large * (1 + 6 * noise))
        return {"L": large, "mu": large * share(), "omega": noise, "eta": step}

    rate, weight = 1 / (1 + omega), 4 * omega * (1 + omega) * eta**2
    before = (1 - mu * eta) * x**2 + weight * (1 - rate / 2) * y**2
    goal = before - (x - eta * (g + e)) ** 2 - weight * (y + rate * (g - y + e)) ** 2
    facts = [*textbook(STAR, (x, g, fx), mu=mu), omega * (g - y) ** 2 - e**2]
    noise = [(e, v) for v in (x, y, g)]
    return [requirement(goal, facts, [x, y, g, e], orthogonal=noise)], domain


@lemma
def coin():
    # Two branches with their own Gram matrices: a step with probability p, and else a half step.
    facts = textbook(STAR, (x, g, fx), (x - eta * g, h, fy))
    facts += textbook(STAR, (x, g, fx), (x - eta * g / 2, k, fz))
    goal = fx - eta / 4 * g**2 - p * fy - (1 - p) * fz
    return [requirement(goal, facts, [x, g, h], [x, g, k])], SHORT


@lemma
def unknown_potential():
    after = x - eta * g
    rate = 1 - mu * eta
    parts = {"x": (x**2, after**2), "f": (fx, fy), "g": (g**2, h**2), "xg": (x @ g, after @ h)}
    facts = textbook(STAR, (x, g, fx), (after, h, fy), mu=mu)
    falls = {key: rate * now - later for key, (now, later) in parts.items()}
    bounds = {key: now for key, (now, _) in parts.items()}
    return [
        requirement(ZERO, facts, [x, g, h], unknowns=falls),
        requirement(-fx, textbook(STAR, (x, g, fx), mu=mu), [x, g], unknowns=bounds),
    ], SHORT


@lemma
def unknown_accelerated_potential():
    after = y - h / L
    ahead = after + (1 - q) / (1 + q) * (after - x)
    facts = textbook(STAR, (x, g, fx), (y, h, fy), (after, k, fz), mu=q**2 * L)
    parts = {"xx": (x**2, after**2), "xy": (x @ y, after @ ahead), "yy": (y**2, ahead**2)}
    falls = {key: (1 - q) * now - later for key, (now, later) in parts.items()}
    return [
        requirement((1 - q) * fx - fz, facts, [x, y, g, h, k], unknowns=falls),
        requirement(ZERO, [], [x, y], unknowns={key: now for key, (now, _) in parts.items()}),
    ], SHORT


def unrolled(count, bound, step=1 / L):
    gradients = named(" ".join(f"g{n}" for n in range(count + 1)))
    values = named(" ".join(f"f{n}" for n in range(count + 1)))
    path = [(x - step * sum(gradients[:n], ZERO), gradients[n], f) for n, f in enumerate(values)]
    goal = bound * x**2 - values[-1]
    return [requirement(goal, cocoercive(STAR, *path), [x, *gradients])], SHORT


@lemma
def four_steps_with_slack():
    return unrolled(4, 1 / (8 * eta), eta)


@lemma
def two_steps(wrong=0):
    return unrolled(2, L / (10 + wrong))


@lemma
def four_steps():
    return unrolled(4, L / 18)


@lemma
def seven_steps():
    return unrolled(7, L / 30)


@lemma
def tight_gradient_norms():
    facts = interpolation(STAR, (x, g, fx), (x - eta * g, h, fy))
    goal = (1 - mu * eta) ** 2 * g**2 - h**2
    return [requirement(goal, facts, [x, g, h])], steps(lambda L, mu: 2 / (L + mu))


@lemma
def tight_proximal_gradient():
    after = x - eta * (g + s)
    facts = interpolation((ZERO, d, ZERO), (x, g, fx), (after, h, fy))
    facts += convex((ZERO, -d, ZERO), (x, u, hx), (after, s, hy))
    goal = (1 - mu * eta) ** 2 * (fx + hx) - fy - hy
    return [requirement(goal, facts, [x, g, h, d, s, u])], steps(lambda L, mu: 2 / (L + mu))


@lemma
def exact_line_search():
    facts = interpolation(STAR, (x, g, fx), (y, h, fy))
    goal = ((L - mu) / (L + mu)) ** 2 * fx - fy
    return [requirement(goal, facts, [x, y, g, h], equations=[g @ h, h @ (y - x)])], SHORT


@lemma
def two_tight_steps():
    after = x - eta * g
    facts = interpolation(STAR, (x, g, fx), (after, h, fy), (after - eta * h, k, fz))
    goal = (1 - mu * eta) ** 4 * fx - fz
    return [requirement(goal, facts, [x, g, h, k])], steps(lambda L, mu: 2 / (L + mu))


@lemma
def two_steps_of_any_length():
    after = x - eta * g
    facts = cocoercive(STAR, (x, g, fx), (after, h, fy), (after - eta * h, k, fz))
    return [requirement(L * x**2 / (8 * L * eta + 2) - fz, facts, [x, g, h, k])], SHORT


@lemma
def triple_momentum():
    # q is the rate, and the potential is left to be found.
    small = (1 - q) ** 2 * L
    step, push, lead = (1 + q) / L, q**2 / (2 - q), q**2 / ((1 + q) * (2 - q))
    here = x + lead * (x - y)
    after = x + push * (x - y) - step * g
    ahead = after + lead * (after - x)
    facts = interpolation(STAR, (here, g, fx), (ahead, h, fy), mu=small)
    states = {"x": (x, after), "y": (y, x), "g": (g, h)}
    parts = {
        a + b: (states[a][0] @ states[b][0], states[a][1] @ states[b][1])
        for a in states
        for b in states
        if a <= b
    } | {"f": (fx, fy)}
    falls = {key: q**2 * now - later for key, (now, later) in parts.items()}
    bounds = {key: now for key, (now, _) in parts.items()}
    error = (after + q**2 / (1 - q**2) * (after - x)) ** 2
    known = interpolation(STAR, (here, g, fx), mu=small)
    return [
        requirement(ZERO, facts, [x, y, g, h], unknowns=falls),
        requirement(-error, known, [x, y, g], unknowns=bounds),
    ], SHORT


@lemma
def unknown_momentum_potential():
    after = x - eta * g + p * (x - y)
    states = {"x": (x, after), "y": (y, x)}
    parts = {
        a + b: (states[a][0] @ states[b][0], states[a][1] @ states[b][1])
        for a, b in ("xx", "xy", "yy")
    } | {"f": (fz, fx)}
    facts = textbook(STAR, (y, k, fz), (x, g, fx))
    falls = {key: now - later for key, (now, later) in parts.items()}
    bounds = {key: now for key, (now, _) in parts.items()}

    def domain(share, positive):
        large, momentum = positive(), share()
        return {"L": large, "p": momentum, "eta": (1 - momentum) / large * share()}

    return [
        requirement(-fx, facts, [x, y, g, k], unknowns=falls),
        requirement(ZERO, textbook(STAR, (y, k, fz)), [x, y, k], unknowns=bounds),
    ], domain


@lemma
def unknown_optimistic_potential():
    # y is the last iterate's operator value, and x + eta y the usual shifted iterate.
    after = x - eta * (2 * g - k)
    facts = monotone_lipschitz(STAR, (y, k), (x, g), (after, h))
    states = {"x": (x, after), "d": (x - y, after - x), "g": (g, h), "k": (k, g)}
    parts = {
        a + b: (states[a][0] @ states[b][0], states[a][1] @ states[b][1])
        for a in states
        for b in states
        if a <= b
    }
    falls = {key: now - later for key, (now, later) in parts.items()}
    bounds = {key: now for key, (now, _) in parts.items()}
    known = monotone_lipschitz(STAR, (y, k), (x, g))
    return [
        requirement(-((after - x) ** 2), facts, [x, y, g, h, k], unknowns=falls),
        requirement(-(x**2), known, [x, y, g, k], unknowns=bounds),
    ], steps(lambda L, mu: 1 / (3 * L))


@lemma
def unknown_variance_potential():
    _, domain = loopless_svrg()
    facts = textbook(STAR, (x, g, fx), (y, h, fy), mu=mu)
    facts += textbook((ZERO, s, ZERO), (x, g + e, fx), (y, h + d, fy))
    at_x, at_y = (g + e - s) ** 2, (h + d - s) ** 2
    goal = (1 - mu * eta) * x**2 - (x - eta * (g + e - d)) ** 2
    falls = {"w": p / 2 * at_y - p * at_x}
    noise = [(a, b) for a in (e, d, s) for b in (x, y, g, h)]
    return [
        requirement(goal, facts, [x, y, g, h, e, d, s], orthogonal=noise, unknowns=falls)
    ], domain


@lemma
def young():
    goal = (1 + p) * x**2 + (1 + 1 / p) * y**2 - (x + y) ** 2
    return [requirement(goal, [], [x, y])], SHORT


@lemma
def between_four_bounds():
    # max(p, q) <= u <= p + q + min(L, 1/L), and no bound is the answer everywhere.
    bounds = [(-p, ONE), (-q, ONE), (p + q + 1 / L, -ONE), (p + q + L, -ONE)]
    return [requirement(a, [ONE], unknowns={"u": b}) for a, b in bounds], SHORT


@lemma
def above_two_bounds():
    return [requirement(-a, [ONE], unknowns={"u": ONE}) for a in (lam, L)], SHORT


@lemma
def accelerated_proximal_sgd():
    between = (1 - 1 / lam) * x + z / lam
    after = between - eta * (h + e + s)
    facts = textbook((ZERO, d, ZERO), (x, g, fx), (between, h, fy), (after, k, fz))
    facts += convex((ZERO, -d, ZERO), (x, u, hx), (after, s, hy))
    facts += monotone_lipschitz((ZERO, d), (x, g), (between, h), (after, k))
    before = (lam**2 - lam) * (fx + hx) + z**2 / (2 * eta) + eta * lam**2 * variance
    goal = before - lam**2 * (fz + hy) - (z - lam * eta * (h + e + s)) ** 2 / (2 * eta)
    noise = [(e, v) for v in (x, z, g, h, u, d)]
    asked = requirement(
        goal, [*facts, variance - e**2], [x, z, g, h, k, s, u, d, e], orthogonal=noise
    )
    return [asked], steps(lambda L, mu: 1 / (2 * L))


@lemma
def two_sides_of_an_equation():
    # Neither premise is enough alone, as the difference of their weights changes sign.
    return [requirement((L * eta - p) * fx, [fx, -fx])], SHORT


@lemma
def equal_curvatures():
    facts = textbook(STAR, (x, g, fx), mu=L)
    return [requirement((1 - L * eta) ** 2 * x**2 - (x - eta * g) ** 2, facts, [x, g])], SHORT
