"""What a sampler is asked, and how its answer is read."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import plain
from ._errors import SamplerError


@dataclasses.dataclass(frozen=True)
class Lattice:
    """The lattice that a request's edges form. The site (x, y, z) is vertex x + Lx (y + Ly z)."""

    kind: str
    #: Lx, and Ly and Lz as far as the kind has them.
    size: list[int]
    periodic: bool


@dataclasses.dataclass(frozen=True, eq=False)
class Request:
    """A batch of runs on one model. Its arrays are the sampler's own, and may be changed in place."""

    q: int
    beta: float
    #: Whether spins are -1 and +1, with the energy -sum J s s' - sum h s. Otherwise they are 0 to q - 1.
    ising: bool
    vertices: int
    #: The two ends of each edge.
    edges: NDArray[np.int64]
    #: The vertices that must keep their spin, and that spin.
    pinned: dict[int, int]
    #: J for each edge.
    couplings: NDArray[np.float64]
    #: h for each vertex: one number under `ising`, and otherwise q.
    fields: NDArray[np.float64]
    lattice: Lattice | None
    runs: int
    #: The steps of each run.
    steps: int
    #: Seed one generator with it, or run i with seed + i.
    seed: int
    _starts: NDArray[np.int64] | None = dataclasses.field(repr=False)

    @property
    def starts(self) -> NDArray[np.int64]:
        """The first state of each run, a row each."""
        if self._starts is None:
            raise AttributeError("a request has no starts under starts=False; answer with `runs` samples")
        return self._starts

    @property
    def shape(self) -> tuple[int, ...]:
        """What to reshape a state to. On a lattice it is (Lz, Ly, Lx), as far as there are such sides."""
        return tuple(reversed(self.lattice.size)) if self.lattice else (self.vertices,)


#: Gives the last state of each run: with their energies, as a pair, if it is audited with `energies=True`.
Step: TypeAlias = Callable[[Request], ArrayLike | tuple[ArrayLike, ArrayLike]]


def adapted(step: Step, has_energies: bool) -> Callable[[dict[str, Any]], object]:
    """`step` as the library calls it."""

    def answer(parts: dict[str, Any]) -> object:
        request = _request(parts)
        states: Any = step(request)
        energies = None
        if has_energies:
            if not (isinstance(states, tuple) and len(states) == 2):
                raise SamplerError("with energies=True the sampler must return a pair: states, energies")
            states, energies = states[0], plain(_numbers("energies", states[1]), np.float64).ravel()
        return _states(request, _numbers("states", states)), energies

    return answer


def _request(parts: dict[str, Any]) -> Request:
    each = () if parts["ising"] else (parts["q"],)
    usual = {"couplings": np.ones(len(parts["edges"])), "fields": np.zeros((parts["vertices"], *each))}
    parts |= {name: terms for name, terms in usual.items() if parts[name] is None}
    parts |= {"pinned": dict(parts["pinned"]), "lattice": parts["lattice"] and Lattice(*parts["lattice"])}
    return Request(_starts=parts.pop("starts"), **parts)


def _numbers(name: str, values: Any) -> NDArray[Any]:
    try:
        array = np.asarray(values)
    except ValueError:
        hint = "; a pair of states and energies needs energies=True" if isinstance(values, tuple) else ""
        raise SamplerError(f"the sampler's {name} differ in shape{hint}") from None
    if array.dtype.kind not in "biuf":
        kind = f"an array of {array.dtype}" if array is values else type(values).__name__
        raise SamplerError(f"the sampler must return its {name} as numbers, not {kind}")
    return array


def _states(request: Request, states: NDArray[Any]) -> NDArray[np.int64]:
    shapes = (request.runs, request.vertices), (request.runs, *request.shape)
    if states.shape not in shapes:
        raise SamplerError(
            f"the sampler returned states of shape {states.shape}, where {shapes[1]} is needed"
        )
    with np.errstate(invalid="ignore"):
        spins = plain(states, np.int64)
    if states.dtype.kind == "f" and (spins != states).any():
        raise SamplerError(f"the sampler returned the spin {states[spins != states][0]}, which is not whole")
    return spins.reshape(shapes[0])
