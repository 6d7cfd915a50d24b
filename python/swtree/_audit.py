"""Tests of your own sampler."""

from __future__ import annotations

import dataclasses
import json
import os
from collections.abc import Iterable
from typing import Literal

from numpy.typing import ArrayLike

from . import _native
from ._arrays import table
from ._errors import InvalidInput
from ._model import Model, Path, job, native, whole
from ._request import Step, adapted
from ._results import Evidence, Result, Verdict, read

Feature = Literal["negative", "couplings", "field", "fields", "parallel"]


@dataclasses.dataclass(frozen=True, eq=False)
class Finding(Result):
    """A fault, on the smallest model that showed it."""

    test: str
    model: Model
    expected: str
    seen: str
    #: The likely cause, where the data tell.
    cause: str | None


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Audit(Verdict):
    """The outcome of an audit. One that found nothing, and had too little power, is inconclusive: it has not passed."""

    verdict: Literal["pass", "fail", "inconclusive"]
    finding: Finding | None
    steps: int
    #: After a pass, the relative error in beta that would have been caught 99 times in 100.
    beta_sensitivity: float | None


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
    mix_steps: int | None = None,
    budget: int | None = None,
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
            that differ, or "parallel" edges.
        max_vertices: No larger model.
        energies: `step` also returns the energy of each state, which is checked.
        starts: False for a sampler that takes no start, and gives `request.runs` independent samples.
        reversible: Also require detailed balance.
        chain: Also require the kernel of this built-in chain.
        mix_steps: The steps within which a start must be forgotten on small, warm models.
        budget: The most steps to spend.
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
    alpha: float = 1e-6,
    threads: int | None = None,
) -> SampleAudit:
    """Tests whether states, in an array or a file, fit the local conditionals of `model`.

    The first index counts the states. They are one run of a chain, unless said to be `independent`.
    """
    source = os.fspath(samples) if isinstance(samples, str | os.PathLike) else table(samples)
    found, text, passed = _native.audit_samples(source, native(model), independent, alpha, job(0, threads))
    return read(SampleAudit, found, text=text, passed=passed)
