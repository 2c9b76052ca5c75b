"""`rateproof find`, as scripts call it. What it offers is pasted back and given to `check`."""

import json
import subprocess
import sys
from fractions import Fraction

import pytest
import sympy
from typer.testing import CliRunner

import rateproof
from proofs.language import parse_formula
from proofs.symbolic import INDEX, symbol, to_sympy
from rateproof.cli import app
from rateproof.studies import bundled_text

PATIENT = ("--timeout", "3000")
mu, L, N, T = map(symbol, ("mu", "L", "N", "T"))
FREE_STEP = """
assume = ["0 < mu <= L", "N > 0", "Y0 > 0"]
[recurrence]
initial = ["Y[0] == Y0"]
step = ["Y[t+1] <= (1 - mu*eta[t])*Y[t] + eta[t]^2*N"]
always = ["Y[t] >= 0"]
"""
HALVING = """
assume = ["b > 0"]
[recurrence]
initial = ["x[0] == 0"]
step = ["x[t+1] <= x[t]/2 + b"]
"""


def without_claims(name):
    return bundled_text(name).split("[[claim]]")[0]


def claim(statement, *when, name="guess"):
    return f'\n[[claim]]\nname = "{name}"\nstatement = "{statement}"\nwhen = {list(when)}\n'


def formula(text):
    return to_sympy(parse_formula(text))


@pytest.fixture
def run(tmp_path):
    def invoke(source, *options):
        (tmp_path / "study.toml").write_text(source, encoding="utf-8")
        return CliRunner().invoke(app, ["find", str(tmp_path / "study.toml"), *PATIENT, *options])

    return invoke


@pytest.fixture
def find(run):
    def invoke(source, *options, status=0):
        result = run(source, *options, "--json")
        assert result.exit_code == status, result.output
        return json.loads(result.stdout)

    return invoke


@pytest.fixture
def verdict(tmp_path):
    def of_last_claim(source):
        (tmp_path / "pasted.toml").write_text(source, encoding="utf-8")
        study = rateproof.load(tmp_path / "pasted.toml")
        report = rateproof.check(study, study.claims[-1].name, timeout=600, evidence=False)
        return report.verdicts[0].verdict

    return of_last_claim


def best(find, source, *unknowns):
    options = [part for name in unknowns for part in ("--unknown", name)]
    return find(source, "--claim", "guess", *options)["unknowns"]


def test_the_best_constant_of_frank_wolfe_is_exact(find, verdict):
    study, statement = without_claims("jaggi-frank-wolfe"), "h[t] <= K*C*(1 + delta)/(t + 2)"
    found = best(find, study + claim(statement, "t >= 1"), "K")["K"]
    assert found["proved"] == "2"
    assert Fraction(195, 100) < Fraction(found["refuted"]) < 2
    assert verdict(study + claim(statement.replace("K", found["refuted"]), "t >= 1")) == "refuted"


def test_a_best_constant_that_depends_on_the_parameters_is_a_formula(find):
    source = without_claims("bcn-diminishing") + claim("F[t] <= nu/(gamma + t)")
    found = best(find, source, "nu")["nu"]
    published = rateproof.load("bcn-diminishing").defines["nu"]
    sides = [
        set(map(sympy.factor, e.args)) for e in (formula(found["proved"]), to_sympy(published))
    ]
    assert sides[0] == sides[1]
    assert 0.9 <= formula(found["refuted"]) / formula(found["proved"]) < 1


@pytest.mark.parametrize(
    ("assume", "when"), [("0 < mu < L", ["mu <= c*L"]), ("0 < mu <= L/2", ["mu <= c*L"])]
)
def test_an_unknown_in_when(find, assume, when):
    study = without_claims("sgd-lower-bound").replace("0 < mu <= L/2", assume)
    assert best(find, study + claim("sup(s) <= L", *when), "c")["c"]["proved"] == "1/2"


def test_an_unknown_in_assume(find):
    source = 'assume = ["L > 0", "0 < mu <= c*L", "mu < L"]' + claim("mu/(1 - mu/L) <= L")
    found = best(find, source, "c")["c"]
    assert found["proved"] == "1/2"
    assert Fraction(1, 2) < Fraction(found["refuted"]) < Fraction(51, 100)


@pytest.mark.parametrize(
    ("statement", "when", "expected"),
    [
        ("x^2 + x <= 1", ["0 <= x <= K"], (sympy.sqrt(5) - 1) / 2),
        ("2*x*y <= K*(x^2 + y^2)", [], 1),
        ("800*x <= 743", ["x <= K"], sympy.Rational(743, 800)),
        ("t^2 >= 50", ["t >= K"], 8),
        ("x^2 - 2*x >= K", [], -1),
    ],
)
def test_simple_values_are_recovered(find, statement, when, expected):
    proved = best(find, claim(statement, *when), "K")["K"]["proved"]
    assert sympy.simplify(formula(proved) - expected) == 0


def test_two_unknowns_are_sharpened_in_the_order_given(find):
    # The first step leaves h[1] = C/2 at worst, which is 2·C/(1 + 3).
    source = without_claims("jaggi-frank-wolfe") + claim(
        "h[t] <= K*C*(1 + delta)/(t + s)", "t >= 1"
    )
    found = best(find, source, "K", "s")
    assert (found["K"]["proved"], found["s"]["proved"]) == ("2", "3")


COUPLED = """
assume = ["a > 0", "b > 0"]
[recurrence]
initial = ["x[0] == a", "y[0] == b"]
step = ["x[t+1] <= x[t]/2 + y[t]", "y[t+1] <= y[t]/3 + x[t]/10"]
always = ["x[t] >= 0", "y[t] >= 0"]
"""


def test_a_weight_is_found_although_no_weight_is_best(find, verdict):
    # The coefficients of x and y give 1/2 + K/10 ≤ 4/5 and 1 + K/3 ≤ 4K/5.
    source = COUPLED + claim("x[t] + K*y[t] <= (4/5)^t*(a + K*b)")
    found = find(source, "--claim", "guess", "--unknown", "K")
    assert Fraction(15, 7) <= Fraction(found["unknowns"]["K"]["proved"]) <= 3
    assert "not monotone in K" in found["unknowns"]["K"]["note"]
    assert verdict(COUPLED + found["toml"]) == "proved"


def test_a_weight_may_be_a_formula(find):
    source = """
    assume = ["0 < theta <= 1", "gamma > 0"]
    [recurrence]
    step = ["f[t+1] <= f[t] - R[t]/theta + gamma*G[t]", "G[t+1] <= (1 - theta)*G[t] + R[t]/gamma"]
    always = ["G[t] >= 0", "R[t] >= 0"]
    """ + claim("f[t+1] + K*G[t+1] <= f[t] + K*G[t]")
    assert formula(best(find, source, "K")["K"]["proved"]) == formula("gamma/theta")


def test_a_weight_and_a_rate_together_are_the_perron_pair(find):
    found = best(find, COUPLED + claim("x[t+1] + K*y[t+1] <= q*(x[t] + K*y[t])"), "q", "K")
    radius = max(sympy.Matrix(sympy.S("[[1/2, 1], [1/10, 1/3]]")).eigenvals())
    assert sympy.expand(formula(found["q"]["proved"]) - radius) == 0


def test_an_equation_that_no_value_makes_true_has_no_answer(find):
    found = find(HALVING + claim("x[t] == K*b"), "--claim", "guess", "--unknown", "K", status=3)
    assert found["unknowns"]["K"]["proved"] is None
    assert "it is an equation" in found["unknowns"]["K"]["note"]


@pytest.mark.parametrize(
    ("statement", "options", "message"),
    [
        ("x[t] <= K*b", ["--claim", "guess", "--unknown", "Z"], "Z does not occur in the claim"),
        ("x[t] <= b", ["--claim", "other"], "there is no claim `other`"),
        ("x[t] <= K*b", ["--unknown", "K"], "add --claim NAME"),
        ("x[t] <= b", ["--sequence", "y"], "choose one of x"),
        ("x[t] <= b", ["--step", "1/(t"], "--step"),
        ("x[t] <= b", ["--step", "1/t"], "exactly one free sequence"),
        ("x[t] <= b", ["--timeout", "nan"], "--timeout"),
    ],
)
def test_a_question_without_an_answer_gets_a_message(run, statement, options, message):
    result = run(HALVING + claim(statement), *options)
    assert result.exit_code == 2
    assert message in result.stderr


def test_contradictory_hypotheses_are_an_error(run):
    result = run(HALVING.replace('"b > 0"', '"b > 0", "b < 0"'))
    assert result.exit_code == 2
    assert "contradictory" in result.stderr


def test_the_poster_from_nothing(find, verdict):
    study = without_claims("sgd-lower-bound")
    found = find(study)
    assert formula(found["leading"]) == N / (mu**2 * INDEX)
    assert (found["step"], found["optimal_step"]["proved"]) == ("any", True)
    assert (found["expansion"][0]["confirmed"], found["expansion"][0]["formal"]) == (1, True)
    bound = found["statement"].removeprefix("Y[t] >= ")
    assert verdict(study + claim(f"{bound} >= N/(mu*(mu*t + 2*W))")) == "proved"
    assert verdict(f"{study}\n{found['toml']}") == "proved"


@pytest.mark.parametrize(
    ("assume", "first", "step", "leading"),
    [
        ("'b > 0'", ">= 0", "x[t+1] <= (1 - 3/(t + 3))*x[t] + b/(t + 3)^2", "b/(2*t)"),
        ("'0 < r < 1', 'b > 0', 'a > 0'", "<= a", "x[t+1] <= r*x[t] + b", "b/(1 - r)"),
    ],
)
def test_the_statement_alone_is_proved_when_pasted(find, verdict, assume, first, step, leading):
    study = f"assume = [{assume}]\n[recurrence]\ninitial = ['x[0] {first}']\nstep = ['{step}']\n"
    study += "always = ['x[t] >= 0']\n"
    found = find(study)
    assert sympy.simplify(formula(found["leading"]) - formula(leading)) == 0
    assert verdict(study + claim(found["statement"])) == "proved"


def test_coupled_sequences_are_bounded_through_a_weighted_sum(find, verdict):
    study = """[recurrence]
initial = ["x[0] == 1", "y[0] == 1"]
step = ["x[t+1] <= x[t]/2 + y[t]/4", "y[t+1] <= x[t]/4 + y[t]/2"]
always = ["x[t] >= 0", "y[t] >= 0"]
"""
    found = find(study)
    assert found["statement"] == "x[t] + y[t] <= 2*(3/4)^t"
    assert verdict(study + found["bounds"][1]["toml"]) == "proved"


def test_the_optimal_step_of_a_stated_recurrence(find):
    found = find(FREE_STEP)
    assert formula(found["optimal_step"]["formula"]) == mu * formula("Y[t]") / (2 * N)
    assert formula(found["leading"]) == 4 * N / (mu**2 * INDEX)
    assert found["step"] == "optimal"


def test_the_best_constant_in_a_family_of_steps(find, verdict):
    found = find(FREE_STEP, "--unknown", "c", "--step", "c/(mu*t + 4*L)")
    assert found["unknowns"]["c"]["proved"] == "2"
    assert formula(found["leading"]) == 4 * N / (mu**2 * INDEX)
    assert verdict(FREE_STEP + found["toml"]) == "proved"


def test_repairs_are_proved_when_pasted(find, verdict):
    study = bundled_text("hazan-conditional-gradient")
    found = find(study, "--claim", "as_stated")
    assert found["verdict"] == "refuted"
    assert ["t >= 2"] in [repair["when"] for repair in found["repairs"]]
    assert {verdict(f"{study}\n{repair['toml']}") for repair in found["repairs"]} == {"proved"}


def test_a_repair_does_not_pin_a_parameter(find):
    # At b = 0 the claim is true, and of no use.
    found = find(HALVING.replace("b > 0", "b >= 0") + claim("x[t] <= b"), "--claim", "guess")
    assert [(r["statement"], r["when"]) for r in found["repairs"]] == [("x[t] <= 2*b", [])]


def test_a_missing_condition_is_found(find):
    found = find(bundled_text("pu-nedic-product"), "--claim", "mutant")
    assert [repair["when"] for repair in found["repairs"]] == [["m >= c"]]


def test_a_true_claim_needs_no_repair(run):
    result = run(HALVING + claim("x[t] <= 2*b"), "--claim", "guess")
    assert (result.exit_code, "proved as it stands" in result.stdout) == (0, True)


def test_finding_nothing_says_what_was_tried(run):
    result = run('assume = ["x > 0"]' + claim("x < 0"), "--claim", "guess")
    assert result.exit_code == 3
    assert "Nothing was proved" in result.stdout
    assert "one more condition: " in result.stdout


@pytest.mark.parametrize(
    "options", [[], ["--claim", "guess"], ["--claim", "guess", "--unknown", "K"]]
)
def test_running_out_of_time_is_not_an_error(find, options):
    found = find(HALVING + claim("x[t] <= K*b"), *options, "--timeout", "1e-9", status=3)
    assert (found["found"], found["timed_out"]) == (False, True)


def test_the_screen_keeps_a_claim_on_one_line(run, verdict):
    long = "a_parameter_with_a_long_name_that_fills_most_of_a_line_all_by_itself_and_then_some"
    study = HALVING.replace("b >", f"{long} >").replace("+ b", f"+ {long}")
    shown = run(study).stdout
    assert verdict(study + shown[shown.index("[[claim]]") :]) == "proved"


def test_a_sequence_with_two_steps_is_bounded_by_the_one_that_can_be_followed(find, verdict):
    study = """
    [recurrence]
    step = ["f[t+1] <= d[t] - d[t+1]", "f[t+1] <= f[t]"]
    always = ["d[t] >= 0", "f[t] >= 0"]
    """
    found = find(study)
    assert found["statement"] == "f[t] <= f[0]"
    assert verdict(study + found["toml"]) == "proved"


def test_a_running_sum_of_a_free_sequence_is_said_to_have_no_worst_case(find):
    study = """
    assume = ["gamma > 0", "c >= 0"]
    [recurrence]
    initial = ["S[0] == 0"]
    step = ["r[t+1] <= r[t] - gamma*s[t] + c*gamma^2", "S[t+1] == S[t] + s[t]"]
    always = ["r[t] >= 0", "s[t] >= 0"]
    """
    found = find(study, "--sequence", "S", status=3)
    assert "free sequence" in found["expansion"][0]["obstacle"]


def test_a_step_with_no_linear_part_is_expanded(run):
    result = run('[recurrence]\nstep = ["x[t+1] >= x[t]^2"]', "--json")
    assert json.loads(result.stdout)["expansion"]


def test_a_constant_of_the_start_is_named_as_such(find):
    study = '[recurrence]\nstep = ["x[t+1] == x[t]*(t + 1)/(t + 3)"]\ninitial = ["x[0] == 1"]'
    assert find(study)["expansion"][0]["constants"] == ["C"]


def test_only_the_worker_loads_the_searches():
    code = (
        "import sys, rateproof, rateproof.api.find.view\n"
        "result = rateproof.find('sgd-lower-bound', 'theorem', timeout=3000)\n"
        "print(result.to_json()['found'], *sys.modules)"
    )
    found, *loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert found == "True"
    assert not {"sympy", "numpy"} & set(loaded)


def test_a_bracket_is_written_after_the_names_that_multiply_it():
    recurrence = {"initial": ["x[0] == 0"], "step": ["x[t+1] <= (1 - c)*x[t] + d*(1 + c)"]}
    study = rateproof.study(assume=["0 < c < 1", "d > 0"], recurrence=recurrence)
    assert rateproof.find(study, timeout=3000).to_json()["leading"] == "d*(c + 1)/c"


def spending(step, *assume):
    return f"""
    assume = {["r0 > 0", "c > 0", *assume]}
    [recurrence]
    initial = ["r[0] == r0"]
    step = ["r[t+1] <= {step}"]
    always = ["r[t] >= 0", "s[t] >= 0"]
    """


DESCENT = spending("r[t] - gamma*s[t] + c*gamma^2", "gamma > 0")


def sides(offer):
    return offer["statement"].split(" <= ")


def test_a_telescoping_step_bounds_the_mean_and_the_least_term(find, verdict):
    mean, least = find(DESCENT, "--sequence", "s")["bounds"]
    assert (sides(mean)[0], sides(least)[0]) == (
        "sum(s[k], k, 0, t - 1)/t",
        "min_over(s[k], k, 0, t - 1)",
    )
    assert {formula(sides(offer)[1]) for offer in (mean, least)} == {
        formula("r0/(gamma*t) + c*gamma")
    }
    assert verdict(DESCENT + least["toml"]) == "proved"


def test_the_best_constant_step_is_clipped_and_its_rate_is_proved(find, verdict):
    source = spending("r[t] - gamma*s[t] + c*gamma^2", "L > 0", "0 < gamma <= 1/L")
    found = find(source, "--unknown", "gamma")
    assert formula(found["unknowns"]["gamma"]["proved"]) == formula("min(sqrt(r0/(c*T)), 1/L)")
    assert formula(sides(found)[1]) == formula("2*sqrt(c*r0/T) + L*r0/T")
    assert verdict(source + found["toml"]) == "proved"


def test_the_best_constant_in_a_claim_with_a_sum_is_a_formula(find):
    found = best(find, DESCENT + claim("sum(s[k], k, 0, t - 1)/t <= K/t + c*gamma", "t >= 1"), "K")
    assert formula(found["K"]["proved"]) == formula("r0/gamma")
    assert found["K"]["refuted"]


def test_a_factorial_in_a_bound_is_no_obstacle_to_its_best_constant(find):
    source = """
    [recurrence]
    initial = ["x[0] == 3"]
    step = ["x[t+1] == x[t]/(t + 1)"]
    """ + claim("x[t] <= K/factorial(t)")
    assert best(find, source, "K")["K"]["proved"] == "3"


def test_a_contracting_potential_is_bounded_without_a_mean_of_what_couples_it(find):
    found = find(without_claims("ef21-pl"))
    assert "(1 - gamma*mu)^t" in found["statement"]
    assert "averaged" not in found
