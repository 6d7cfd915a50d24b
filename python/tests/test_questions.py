import doctest
import itertools
import pickle
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
import swtree
from swtree import Model

TREE = Model(arity=2, height=2, q=2, beta=1.2)
FLAGS = "-d 2 --height 2 -q 2 --beta 1.2"
COUPLINGS, FIELDS = np.cos(np.arange(12)), np.sin(np.arange(6))
GLASS = Model(lattice="square:3x2", ising=True, beta=0.3, coupling=COUPLINGS, field=FIELDS)
STATES = np.array(list(itertools.product([-1, 1], repeat=6)))


def energies(states):
    a, b = GLASS.edges.T
    return -(states[..., a] * states[..., b]) @ COUPLINGS - states @ FIELDS


WEIGHTS = np.exp(-GLASS.beta * energies(STATES))


def test_the_example_of_the_package_runs():
    assert doctest.testmod(swtree) == (0, 3)


@pytest.mark.parametrize(
    ("line", "call"),
    [
        ("gap --chain wolff", lambda: swtree.gap(TREE, "wolff")),
        (
            "gap --method estimate --samples 9000 --seed 3",
            lambda: swtree.gap(TREE, method="estimate", samples=9000, seed=3),
        ),
        ("gap --width 1.01", lambda: swtree.gap(TREE, width=1.01)),
        ("gap --boundary any", lambda: swtree.gap(TREE, boundary="any")),
        ("gap --boundary worst --tries 5", lambda: swtree.gap(TREE, boundary="worst", tries=5)),
        (
            "mix --chain scan --eps 0.01 --start wrong",
            lambda: swtree.mix(TREE, "scan", eps=0.01, start="wrong"),
        ),
        ("entropy --chain glauber", lambda: swtree.entropy(TREE, "glauber")),
        ("entropy --boundary any", lambda: swtree.entropy(TREE, boundary="any")),
        ("mix --curve --steps 5", lambda: swtree.curve(TREE, steps=5)),
        ("gap --chain glauber --per-sweep", lambda: swtree.gap(TREE, "glauber", per_sweep=True)),
        ("solve --lags 2", lambda: swtree.solve(TREE, lags=2)),
    ],
)
def test_a_call_answers_as_the_program_does(command, line, call):
    assert call().json == command(f"{line} {FLAGS}")


def test_results_have_their_types():
    found = swtree.gap(TREE, method="estimate", samples=9000)
    assert isinstance(found.interval, tuple) and found.interval[0] <= found.gap <= found.interval[1]
    assert 0.36 < swtree.gap(TREE, all_heights=True).lower < 0.38
    curve = swtree.curve(TREE)
    assert np.argmax(curve.upper <= 0.25) == swtree.mix(TREE).mixing_time == 4
    assert len(swtree.solve(TREE, lags=2).agreeing_edges.autocorrelation) == 2


def test_numbers_past_a_double_keep_their_size():
    cold = Model(arity=2, height=1, q=2, beta=735, boundary="free")
    tiny = swtree.gap(cold, "glauber").upper
    assert isinstance(tiny, Decimal) and 0 < tiny < Decimal("1e-318")
    steps = swtree.mix(Model(cold, beta=40), "glauber").lower
    assert isinstance(steps, int) and steps > 2**53


def test_a_matrix_stands_for_a_chain():
    flip = np.array([[0.999, 0.001], [0.001, 0.999]])
    assert swtree.mix(flip).mixing_time == swtree.mix(flip.astype(np.float32)).mixing_time == 347
    assert swtree.gap([[0.05, 0.95], [0.95, 0.05]]).gap == pytest.approx(0.1)
    with pytest.raises(ValueError, match="for a Model"):
        swtree.gap(flip, "sw")
    with pytest.raises(ValueError, match="sum"):
        swtree.gap(flip / 2)


@pytest.mark.parametrize("chain", ["sw", "wolff", "scan"])
def test_modes_are_eigenfunctions_of_the_kernel(chain):
    found = swtree.spectrum(GLASS, chain, top=5)
    assert found.kernel @ found.modes.T == pytest.approx(found.modes.T * found.eigenvalues, abs=1e-7)
    assert np.abs(found.eigenvalues) == pytest.approx(sorted(np.abs(np.linalg.eigvals(found.kernel)))[:-6:-1])
    assert (found.states == STATES).all() and found.mu == pytest.approx(WEIGHTS / WEIGHTS.sum())
    assert swtree.spectrum(found.kernel, top=2).eigenvalues[1].real == pytest.approx(
        found.eigenvalues[1].real
    )


def test_sums_agree_with_numpy():
    found = swtree.solve(GLASS)
    assert found.log_z == pytest.approx(np.log(WEIGHTS.sum()), rel=1e-12)
    assert found.energy == pytest.approx(np.average(energies(STATES), weights=WEIGHTS), rel=1e-12)


def test_exact_samples_have_the_gibbs_law():
    count = 200_000
    samples = swtree.exact_samples(GLASS, count, seed=1)
    # By Hoeffding's inequality one of the six means is this far off less than once in 10^6.
    reach = np.sqrt(2 * np.log(12e6) / count)
    assert np.abs(samples.mean(axis=0) - np.average(STATES, axis=0, weights=WEIGHTS)).max() < reach
    assert (samples == swtree.exact_samples(GLASS, count, seed=1, threads=1)).all()


def test_a_trace_is_indexed_by_step_and_replica():
    starts = swtree.exact_samples(GLASS, 3).reshape(3, 2, 3)
    trace = swtree.sample(GLASS, "wolff", steps=10, every=5, start=starts, states=True)
    assert trace.steps.tolist() == [0, 5, 10] and trace.open_edges.size == 0
    assert (trace.states[0] == starts.reshape(3, 6)).all() and (trace.states[1] != trace.states[0]).any()
    assert trace.energy == pytest.approx(energies(trace.states))
    assert (trace.spin0_vertices == (trace.states == -1).sum(axis=2)).all()
    with pytest.raises(ValueError, match="-1 and 1"):
        swtree.sample(GLASS, steps=1, start=np.zeros(6))


def test_a_start_that_is_not_stationary_is_warned_of():
    frustrated = Model(lattice="triangular:30", ising=True, beta=2, coupling=-1)
    with pytest.warns(UserWarning, match="not stationary"):
        swtree.sample(frustrated, "glauber", steps=1)


def test_claims_are_checked(command):
    run = swtree.check("tiling", "uniqueness-remark", cases=5)
    run.assert_passed()
    assert {claim.id: claim.verdict for claim in run.claims} == {
        "tiling": "holds",
        "uniqueness-remark": "refuted",
    }
    assert run.json == command("check tiling uniqueness-remark --cases 5")
    assert not swtree.check("free-boundary", model=TREE)


def test_a_spectrum_crosses_to_another_process():
    found = swtree.spectrum(TREE, top=2)
    assert np.array_equal(pickle.loads(pickle.dumps(found)).modes, found.modes)


def test_the_columns_of_a_frame_are_matched_to_its_rows():
    frame = pd.DataFrame([[0.8, 0.2, 0], [0.1, 0.8, 0.1], [0, 0.2, 0.8]], list("abc"), list("abc"))
    assert swtree.gap(frame[list("bac")]).gap == pytest.approx(0.2)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: swtree.gap(TREE, ["sw", "glauber"]), "one chain"),
        (lambda: swtree.solve("tree.toml"), "expected a Model"),
        (lambda: swtree.mix(np.full((2, 2), 0.5), start=0), "is for a Model"),
        (lambda: swtree.exact_samples(TREE, 1, seed=None), "seed must be"),
    ],
)
def test_an_argument_of_the_wrong_kind_is_named(call, cause):
    with pytest.raises(swtree.InvalidInput, match=cause):
        call()
