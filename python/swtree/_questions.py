"""Gaps, mixing times, spectra and sums over all states."""

from __future__ import annotations

import dataclasses
import functools
import io
import json
from collections.abc import Callable
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import table
from ._errors import InvalidInput
from ._model import Exact, Model, check_type, fraction, job, native, whole
from ._request import Step, adapted
from ._results import Evidence, Real, Result, read

Start = Literal["gibbs", "mono", "random", "wrong", "empty"]


def _chain(model: Model | ArrayLike, chain: object, **for_models: object) -> object:
    """A built-in chain or a transition matrix, as the library takes it."""
    if isinstance(model, Model):
        check_type("chain", chain, str, 'the name of one chain, such as "sw"')
        return model._native, chain or "sw"
    for name, value in {"chain": chain, **for_models}.items():
        if value is not None and value is not False:
            raise InvalidInput(f"{name} is for a Model, not for a transition matrix")
    if not hasattr(model, "toarray") and np.ndim(model) != 2:
        raise InvalidInput(
            f"expected a Model or a transition matrix, not {type(model).__name__} {np.shape(model)}"
        )
    return table(model)


@dataclasses.dataclass(frozen=True, eq=False)
class Gap(Result):
    """What is known of a spectral gap: 1 less the second largest modulus of an eigenvalue."""

    #: The gap or its estimate. It is None if the gap is only bounded, or its bounds are wide.
    gap: Real | None
    #: Rigorous bounds, where there are any.
    lower: Real | None
    upper: Real | None
    evidence: Evidence
    method: str | None
    #: For an estimate, a 95% interval for a bound that lies above the gap.
    interval: tuple[float, float] | None
    note: str | None
    #: If asked for, the same times the steps that update each vertex once on average.
    per_sweep: Gap | None


def gap(
    model: Model | ArrayLike,
    chain: str | Step | None = None,
    *,
    method: Literal["auto", "certified", "formula", "lanczos", "arnoldi", "bounds", "estimate"] | None = None,
    width: float | None = None,
    samples: int | None = None,
    lag: int | None = None,
    per_sweep: bool = False,
    all_heights: bool = False,
    boundary: Literal["any", "worst"] | None = None,
    tries: int | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> Gap:
    """The spectral gap of a chain on a model, "sw" by default, or of a transition matrix.

    Args:
        chain: A name, or your own sampler as `audit` takes it, whose gap is then estimated.
        method: By default the strongest that answers in about a minute.
        width: Narrow the bracket until its upper end is within this factor of its lower.
        samples: The steps behind an estimate.
        lag: The steps between the two states that an estimate compares.
        per_sweep: Also give the gap per sweep, by which chains can be compared.
        all_heights: Give a lower bound that holds for a complete tree of every height.
        boundary: Give one that holds under "any" boundary, or search for the "worst".
        tries: The most boundaries that the search may try.
    """
    options = {
        "method": method,
        "width": width,
        "samples": whole("samples", samples),
        "lag": whole("lag", lag),
        "per_sweep": per_sweep,
        "all_heights": all_heights,
        "boundary": boundary,
        "tries": whole("tries", tries),
    }
    if isinstance(model, Model) and callable(chain):
        step = adapted(chain, has_energies=False)
        return read(Gap, _native.sampler_gap(model._native, step, options, job(seed, threads)))
    return read(Gap, _native.gap(_chain(model, chain, **options), options, job(seed, threads)))


@dataclasses.dataclass(frozen=True, eq=False)
class MixingTime(Result):
    """The least step at which the total variation from the stationary law is at most eps."""

    #: None if the time is only bounded.
    mixing_time: int | None
    lower: int
    #: None if no upper bound is in reach.
    upper: int | None
    evidence: Evidence
    #: The method behind each bound, in words.
    lower_by: str | None
    upper_by: str | None
    note: str | None


def mix(
    model: Model | ArrayLike,
    chain: str | None = None,
    *,
    eps: Exact = 0.25,
    start: Start | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> MixingTime:
    """The mixing time of a chain on a model, or of a transition matrix: by default from the worst start."""
    asked = _chain(model, chain, start=start)
    return read(MixingTime, _native.mix(asked, fraction("eps", eps), start, job(seed, threads)))


@dataclasses.dataclass(frozen=True, eq=False)
class Curve(Result):
    """Bounds on the total variation from the stationary law, at steps 0, 1, 2 and so on."""

    lower: NDArray[np.float64]
    upper: NDArray[np.float64]
    evidence: Evidence
    note: str | None


def curve(
    model: Model | ArrayLike,
    chain: str | None = None,
    *,
    steps: int | None = None,
    start: Start | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> Curve:
    """The total variation step by step: by default from the worst start, until it is surely under 0.001."""
    text = _native.curve(_chain(model, chain, start=start), whole("steps", steps), start, job(seed, threads))
    found = json.loads(text)
    lower, upper = (np.array([row[side] for row in found["rows"]]) for side in ("lower", "upper"))
    return read(Curve, found, lower=lower, upper=upper)


@dataclasses.dataclass(frozen=True, eq=False)
class EntropyLoss(Result):
    """Bounds on the least share of the relative entropy that one step loses."""

    lower: Real
    upper: Real
    #: What stands behind "lower", and behind "upper".
    evidence: dict[str, Evidence]
    #: The method behind each bound, in words.
    lower_by: str
    upper_by: str
    #: Certified bounds on the log-Sobolev constant, where there are any.
    log_sobolev_lower: Real | None
    log_sobolev_upper: Real | None


def entropy(
    model: Model,
    chain: str = "sw",
    *,
    all_heights: bool = False,
    boundary: Literal["any"] | None = None,
    threads: int | None = None,
) -> EntropyLoss:
    """The share of the relative entropy that a step loses, on a model or, as for `gap`, on a family of trees."""
    check_type("chain", chain, str, 'the name of one chain, such as "sw"')
    return read(EntropyLoss, _native.entropy(native(model), chain, all_heights, boundary, job(0, threads)))


@dataclasses.dataclass(frozen=True, eq=False)
class Spectrum(Result):
    """The slowest modes of a chain. They and their eigenvalues are complex unless it is reversible."""

    #: By falling modulus. The first is 1.
    eigenvalues: NDArray[np.inexact[Any]]
    #: How far an eigenvalue may be from a true one.
    error: float
    reversible: bool
    evidence: Evidence
    note: str | None
    _npz: Callable[[], bytes] = dataclasses.field(repr=False)

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_arrays": self._arrays, "_npz": None}

    @functools.cached_property
    def _arrays(self) -> dict[str, Any]:
        return dict(np.load(io.BytesIO(self._npz())))

    @property
    def modes(self) -> NDArray[np.inexact[Any]]:
        """A row for each eigenvalue: the function f of the state with P f = lambda f, and norm 1 under `mu`."""
        return np.asarray(self._arrays["modes"])

    @property
    def states(self) -> NDArray[np.signedinteger[Any]]:
        """A row for each state."""
        return np.asarray(self._arrays["states"])

    @property
    def mu(self) -> NDArray[np.float64]:
        """The stationary law."""
        return np.asarray(self._arrays["mu"])

    @property
    def kernel(self) -> NDArray[np.float64] | None:
        """The transition matrix P, if it is small enough to be written out."""
        return self._arrays.get("kernel")


def spectrum(
    model: Model | ArrayLike,
    chain: str | None = None,
    *,
    top: int = 6,
    seed: int = 0,
    threads: int | None = None,
) -> Spectrum:
    """The `top` eigenvalues of largest modulus of a chain on a model, or of a transition matrix, and their modes."""
    solved = _native.Spectrum(_chain(model, chain), whole("top", top), job(seed, threads))
    found = json.loads(solved.json())
    eigenvalues = np.array(found["eigenvalues"])
    if not found["reversible"]:
        eigenvalues = eigenvalues + 1j * np.array(found["imaginary_parts"])
    return read(Spectrum, found, eigenvalues=eigenvalues, _npz=lambda: solved.npz(job(seed, threads)))


@dataclasses.dataclass(frozen=True, eq=False)
class Statistics(Result):
    """One count under the Gibbs law."""

    mean: Real
    variance: Real
    #: At lags 1, 2 and so on, under stationary Swendsen-Wang.
    autocorrelation: list[float]


@dataclasses.dataclass(frozen=True, eq=False)
class Solution(Result):
    """Sums over all states, in floating point and in the model's convention."""

    log_z: Real
    #: The mean of H.
    energy: Real
    #: The law of the first free vertex. Under `ising`, -1 comes first.
    root_marginal: list[Real]
    #: The free vertices with spin 0, which under `ising` is -1.
    spin0_vertices: Statistics
    agreeing_edges: Statistics
    method: str
    evidence: Evidence


def solve(model: Model, *, lags: int = 0, threads: int | None = None) -> Solution:
    """log Z, the mean energy and the moments of two counts, on a tree of any size or a graph of small width."""
    return read(Solution, _native.solve(native(model), whole("lags", lags), job(0, threads)))
