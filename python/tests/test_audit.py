import dataclasses
import threading
import traceback

import numpy as np
import pytest
import swtree

SMALL = {"ising": True, "lattice": "square:2,3", "budget": 100_000}


def energy(request, spins):
    a, b = request.edges.T
    return -(spins[:, a] * spins[:, b]) @ request.couplings - spins @ request.fields


def heat_bath(request, spins=None, steps=None, field_sign=1):
    """Sweeps over any Ising model."""
    spins, rng = request.starts if spins is None else spins, np.random.default_rng(request.seed)
    matrix = np.zeros((request.vertices, request.vertices))
    np.add.at(matrix, tuple(request.edges.T), request.couplings)
    np.fill_diagonal(matrix, 0)
    free = [u for u in range(request.vertices) if u not in request.pinned]
    for u in free * (steps or request.steps):
        pull = spins @ (matrix[u] + matrix[:, u]) + field_sign * request.fields[u]
        spins[:, u] = np.where(rng.logistic(size=request.runs) < 2 * request.beta * pull, 1, -1)
    return spins


def test_a_right_sampler_passes_with_every_feature():
    def step(request):
        spins = heat_bath(request)
        return spins.astype(np.float32), energy(request, spins).tolist()

    report = swtree.audit(step, features=["negative", "couplings", "fields"], energies=True, **SMALL)
    report.assert_passed()
    assert report and report.finding is None and "energy" in report.json["tests"]


def test_a_pass_names_the_keywords_that_it_did_not_try():
    report = swtree.audit(heat_bath, **SMALL)
    assert report and 'features=["negative"]' in str(report) and "energies=True" in str(report)
    assert "--" not in str(report)


def test_a_failure_is_an_assertion_that_reads_as_the_report():
    def step(request):
        return heat_bath(request, field_sign=-1)

    report = swtree.audit(step, features="field", **SMALL)
    assert not report and report.verdict == "fail" and "field" in report.finding.cause
    with pytest.raises(AssertionError, match=r"^fail after \d+ steps.*\n  test      stationarity\n  model "):
        report.assert_passed()
    assert not swtree.audit(step, report.finding.model, ising=True)


def test_a_sampler_without_starts_is_asked_for_runs():
    def audit(steps):
        def draw(request):
            assert not hasattr(request, "starts")
            return heat_bath(request, np.ones((request.runs, request.vertices), int), steps)

        warm = swtree.Model(lattice="chain:4", ising=True, beta=0.3)
        return swtree.audit(draw, warm, ising=True, starts=False, budget=20_000)

    audit(steps=60).assert_passed()
    assert audit(steps=1).verdict == "fail"


def test_the_gap_of_a_sampler_is_estimated():
    spin = swtree.Model(lattice="chain:1", open=True, ising=True, beta=1)

    def lazy(request):
        flips = np.random.default_rng(request.seed).binomial(request.steps, 0.1, request.starts.shape)
        return request.starts * (-1) ** flips

    low, high = swtree.gap(spin, lazy).interval
    # Three times the width of a 95% interval.
    assert abs((low + high) / 2 - 0.2) < 1.5 * (high - low) < 0.05


def test_states_in_an_array_or_a_file_are_audited(tmp_path):
    model = swtree.Model(lattice="square:12", ising=True, beta=0.4)
    states = swtree.sample(model, steps=3000, states=True).states[:, 0]
    np.save(tmp_path / "run.npy", states)
    forms = [
        states,
        states.reshape(-1, 12, 12).astype(np.float32),
        np.asfortranarray(states > 0),
        tmp_path / "run.npy",
    ]
    reports = [swtree.audit_samples(form, model) for form in forms]
    assert all(reports) and len({report.beta_fit for report in reports}) == 1
    wrong = swtree.audit_samples(states, swtree.Model(model, beta=0.44))
    assert wrong.verdict == "fail" and wrong.beta_interval[0] < 0.4 < wrong.beta_interval[1] < 0.44


def test_an_exception_comes_through_with_its_traceback():
    threads = []

    def broken(request):
        threads.append(threading.current_thread())
        return 1 / 0

    with pytest.raises(ZeroDivisionError) as caught:
        swtree.audit(broken)
    assert traceback.extract_tb(caught.tb)[-1].name == "broken"
    assert threads == [threading.current_thread()]


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        (lambda request: None, "not NoneType"),
        (lambda request: request.starts[:, 1:], "shape"),
        (lambda request: request.starts / 2, "0.5, which is not whole"),
        (lambda request: request.starts * np.nan, "nan"),
        (lambda request: (request.starts, np.zeros(request.runs)), "energies=True"),
    ],
)
def test_an_answer_that_is_no_states_names_the_cause(step, cause):
    with pytest.raises(swtree.SamplerError, match=cause):
        swtree.audit(step, **SMALL)


def test_requests_may_have_one_number_of_runs_and_tests_may_be_skipped():
    def step(request):
        assert request.runs == 50
        return heat_bath(request)

    report = swtree.audit(step, runs=50, skip="forgetting", features="ties", **SMALL)
    assert report and "forgetting" not in report.json["tests"] and report.budget is None


def test_an_audit_that_runs_out_of_time_names_the_budget_that_repeats_it():
    report = swtree.audit(heat_bath, ising=True, budget=10**9, max_time=0.5)
    assert report.finding is None and f"`budget` {report.budget}" in report.text
    with pytest.raises(swtree.InvalidInput, match="positive"):
        swtree.audit(heat_bath, max_time=0)


def test_a_baseline_notices_a_sampler_that_has_become_slow(tmp_path):
    def lazy(request):
        spins, rng = request.starts, np.random.default_rng(request.seed)
        for seed in rng.integers(2**32, size=request.steps):
            moved = heat_bath(dataclasses.replace(request, seed=seed), spins.copy(), 1)
            spins = np.where(rng.random((request.runs, 1)) < 0.5, moved, spins)
        return spins

    path, ring = tmp_path / "gaps.json", swtree.Model(lattice="chain:6", ising=True, beta=0.6)
    with pytest.raises(swtree.InvalidInput, match=r"gaps\.json"):
        swtree.baseline(path, heat_bath)
    swtree.baseline(path, heat_bath, ring, accept=True).assert_passed()
    swtree.baseline(path, heat_bath).assert_passed()
    with pytest.raises(AssertionError, match="more slowly"):
        swtree.baseline(path, lazy).assert_passed()
    assert swtree.baseline(path, lazy, accept=True) and swtree.baseline(path, lazy)


def test_the_beta_of_states_may_be_fitted():
    states = swtree.exact_samples(swtree.Model(lattice="square:6", ising=True, beta=0.3), 2000)
    guess = swtree.Model(lattice="square:6", ising=True, beta=1)
    report = swtree.audit_samples(states, guess, independent=True, fit=True)
    assert report and report.beta_fit == pytest.approx(0.3, abs=0.02)
