"""Runs of the built-in chains, and exact samples."""

from __future__ import annotations

import dataclasses
import warnings
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import is_labelled, order, plain
from ._errors import InvalidInput
from ._model import Model, job, native, whole
from ._questions import Start


@dataclasses.dataclass(frozen=True, eq=False)
class Trace:
    """A run. Each array but `steps` is indexed by recorded step and replica, and is empty if the chain has none."""

    #: The recorded steps. Step 0 is the start.
    steps: NDArray[np.int64]
    energy: NDArray[np.float64]
    agreeing_edges: NDArray[np.int64]
    #: The free vertices with spin 0, which under `ising` is -1.
    spin0_vertices: NDArray[np.int64]
    #: The spin of the first free vertex, from 0 to q - 1.
    root_spin: NDArray[np.int64]
    #: Of the random-cluster chains.
    open_edges: NDArray[np.int64]
    #: If asked for, the spin of every vertex, or whether each edge is open. They are bytes for q up to 128.
    states: NDArray[np.signedinteger[Any]] | None


def sample(
    model: Model,
    chain: str = "sw",
    *,
    steps: int,
    every: int = 1,
    replicas: int | None = None,
    start: Start | ArrayLike | None = None,
    states: bool = False,
    seed: int = 0,
    threads: int | None = None,
) -> Trace:
    """Runs a built-in chain, and records every `every`-th step.

    Args:
        replicas: The independent runs: by default one, or one for each start given.
        start: A name, or an array of states. The default is an exact sample; where none is in reach it is
            "random", with a warning.
        states: Record whole states too.
    """
    options = {
        "steps": whole("steps", steps),
        "every": whole("every", every),
        "replicas": 1 if replicas is None else whole("replicas", replicas),
        "start": start if start is None or isinstance(start, str) else _starts(model, start, replicas),
        "states": states,
    }
    arrays = _native.sample(native(model), chain, options, job(seed, threads))
    if note := arrays.pop("note"):
        warnings.warn(note, stacklevel=2)
    if states:
        arrays["states"] = arrays["states"].reshape(len(arrays["steps"]), -1, arrays["states"].shape[1])
    return Trace(**arrays)


def _starts(model: Model, start: ArrayLike, replicas: int | None) -> NDArray[np.uintp]:
    # A frame has a row for each start, and a column for each node.
    spins, labelled = np.asarray(start), cast("Any", start)
    if is_labelled(start):
        spins = spins[..., order(labelled.axes[-1], model.nodes or range(model.vertices), "node")]
    if spins.shape in ((model.vertices,), model.shape):
        spins = np.tile(spins.ravel(), (1 if replicas is None else replicas, 1))
    if spins.shape[1:] not in ((model.vertices,), model.shape) or replicas not in (None, len(spins)):
        raise InvalidInput(f"start must be a state of shape {model.shape}, or one for each replica")
    names = (-1, 1) if model.ising else range(int(model.q))
    if not np.isin(spins, names).all():
        raise InvalidInput(
            f"the spins of start must be {'-1 and 1' if model.ising else f'0 to {model.q - 1}'}"
        )
    return plain((spins > 0 if model.ising else spins).reshape(len(spins), -1), np.uintp)


def exact_samples(
    model: Model, count: int, *, seed: int = 0, threads: int | None = None
) -> NDArray[np.signedinteger[Any]]:
    """Independent samples of the Gibbs law itself, a row each. They are bytes for q up to 128."""
    return _native.exact_samples(native(model), whole("count", count), job(seed, threads))
