"""Tests of your own sampler."""

from __future__ import annotations

import dataclasses
import json
import os
import pathlib
from collections.abc import Iterable
from typing import Literal

from numpy.typing import ArrayLike

from . import _native
from ._arrays import table
from ._errors import InvalidInput
from ._model import Model, Path, job, native, whole
from ._questions import gap
from ._request import Step, adapted
from ._results import Evidence, Result, Verdict, read

Feature = Literal["negative", "couplings", "field", "fields", "parallel", "ties"]
Test = Literal["energy", "independence", "stationarity", "reversibility", "kernel", "forgetting"]


@dataclasses.dataclass(frozen=True, eq=False)
class Finding(Result):
    """A fault, on the smallest model that showed it."""

    test: str
    model: Model
    expected: str
    seen: str
    #: The likely cause, or else what to try next.
    cause: str | None


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Audit(Verdict):
    """The outcome of an audit. One that found nothing, and had too little power, is inconclusive: it has not passed."""

    verdict: Literal["pass", "fail", "inconclusive"]
    finding: Finding | None
    steps: int
    #: After a pass, the relative error in beta that would have been caught 99 times in 100.
    beta_sensitivity: float | None
    #: If `max_time` ended the audit, the budget that repeats it.
    budget: int | None


def audit(
    step: Step,
    *models: Model,
    lattice: str | None = None,
    open: bool = False,
    ising: bool = False,
    q: int | Iterable[int] = (),
    pinned: bool = True,
    features: Feature | Iterable[Feature] = (),
    max_vertices: int | None = None,
    energies: bool = False,
    starts: bool = True,
    reversible: bool = False,
    chain: str | None = None,
    skip: Test | Iterable[Test] = (),
    mix_steps: int | None = None,
    budget: int | None = None,
    max_time: float | None = None,
    runs: int | None = None,
    alpha: float = 1e-6,
    seed: int = 0,
    threads: int | None = None,
) -> Audit:
    """Tests a sampler of the Potts or Ising model. In a test, call `assert_passed()` on the result.

    `step` is called on this thread with one `Request` at a time, and returns the last state of each run. An
    exception that it raises ends the audit, and comes through as it is.

    Args:
        models: The models to use, in place of the built-in ones.
        lattice: Only such lattices, as in "square", or "square:4,6,8x16" for these sizes.
        open: They do not wrap round.
        ising: Spins are -1 and +1, with the energy -sum J s s' - sum h s.
        q: The only numbers of spins to ask for.
        pinned: Whether models may have pinned vertices.
        features: More kinds of model: with "negative" couplings, "couplings" that differ, a "field", "fields"
            that differ, "parallel" edges, or a spin that feels no force, whose moves are "ties".
        max_vertices: No larger model.
        energies: `step` also returns the energy of each state, which is checked.
        starts: False for a sampler that takes no start, and gives `request.runs` independent samples.
        reversible: Also require detailed balance.
        chain: Also require the kernel of this built-in chain.
        skip: Tests to leave out, such as "forgetting" for a sampler that conserves something.
        mix_steps: The steps that do as much to forget a start as 20 updates of one site.
        budget: The most steps to spend.
        max_time: Stop after so many seconds, and judge what has been seen.
        runs: Give every request exactly so many runs, for a sampler that is compiled for one shape.
        alpha: The chance of failing a right sampler.
    """
    if open and lattice is None:
        raise InvalidInput("only a lattice can be open")
    options = {
        "models": [native(model) for model in models],
        "lattice": lattice,
        "open": open,
        "ising": ising,
        "q": [whole("q", each) for each in (q if isinstance(q, Iterable) else [q])],
        "pinned": pinned,
        "features": [features] if isinstance(features, str) else list(features),
        "max_vertices": whole("max_vertices", max_vertices),
        "energies": energies,
        "starts": starts,
        "reversible": reversible,
        "chain": chain,
        "mix_steps": whole("mix_steps", mix_steps),
        "budget": whole("budget", budget),
        "skip": [skip] if isinstance(skip, str) else list(skip),
        "max_time": max_time,
        "runs": whole("runs", runs),
        "alpha": alpha,
    }
    found, text, passed, model = _native.audit(adapted(step, energies), options, job(seed, threads))
    report = json.loads(found)
    finding = model and read(Finding, report["findings"][0], model=Model.from_toml(model))
    return read(Audit, report, text=text, passed=passed, finding=finding)


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class SampleAudit(Verdict):
    """The outcome of an audit of states."""

    verdict: Literal["pass", "fail", "inconclusive"]
    #: The beta that fits the states best, and an interval for it.
    beta_fit: float | None
    beta_interval: tuple[float, float] | None
    #: In rows.
    autocorrelation_time: float | None
    evidence: Evidence


def audit_samples(
    samples: ArrayLike | Path,
    model: Model,
    *,
    independent: bool = False,
    fit: bool = False,
    alpha: float = 1e-6,
    threads: int | None = None,
) -> SampleAudit:
    """Tests whether states, in an array or a file, follow the law of `model`.

    The first index counts the states, or the first two count chains and draws, or the last counts the states.
    They are in the order of a run, unless said to be `independent`. With `fit`, the beta of `model` is only a
    first guess, and the one that fits is used.
    """
    source = os.fspath(samples) if isinstance(samples, str | os.PathLike) else table(samples)
    found, text, passed = _native.audit_samples(
        source, native(model), independent, fit, alpha, job(0, threads)
    )
    return read(SampleAudit, found, text=text, passed=passed)


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Comparison(Verdict):
    """Saved gaps beside their rerun. It has passed unless the sampler is slower, or too little was seen to tell."""


def baseline(
    path: Path, step: Step, *models: Model, accept: bool = False, threads: int | None = None
) -> Comparison:
    """Estimates the gaps of a sampler again, and compares them with those that are saved at `path`.

    The file is the one that `swtree gap --json` writes and `--baseline` reads.

    Args:
        models: With `accept`, save a new file with a row for each of these.
        accept: Save the new values of the rows that have changed.
    """
    file = pathlib.Path(path)
    if models and not accept:
        raise InvalidInput("a baseline names its own models; to save one for these, pass accept=True")
    if models:
        rows = [gap(model, step, threads=threads).json for model in models]
        file.write_text(json.dumps({"rows": rows}, indent=2) + "\n", encoding="utf-8")
    found, text, passed, accepted = _native.baseline(file, adapted(step, False), job(0, threads))
    if accept:
        file.write_text(accepted, encoding="utf-8")
        passed = all(row["change"] != "inconclusive" for row in json.loads(found)["differences"])
    return read(Comparison, found, text=text, passed=passed)
