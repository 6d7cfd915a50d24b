"""Models, from keywords, files and networkx graphs."""

from __future__ import annotations

import contextlib
import numbers
import os
import warnings
from collections.abc import Hashable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import is_labelled, order, plain
from ._errors import InvalidInput

if TYPE_CHECKING:
    import networkx

Path: TypeAlias = str | os.PathLike[str]
#: Taken exactly as it prints, so 0.6 is 3/5.
Exact: TypeAlias = int | float | Fraction | str


class Model:
    """A spin system: a shape, a number of spins, a temperature and an energy.

    The keywords are the program's flags. They override `base`, which is a model file or another model::

        Model(arity=2, height=20, q=2, beta=1.2)
        Model(lattice="square:8", ising=True, beta=0.44, field=0.1)
        Model(graph=networkx.petersen_graph(), q=3, beta=1.0)
        Model("glass.toml", beta=0.5)

    Args:
        q: The number of spins.
        beta: The inverse temperature.
        p: 1 - exp(-beta), in place of beta.
        arity: The arity of a complete tree.
        height: Its height.
        boundary: "mono" (the default), "free", "wired", "random:SEED", "repeat:0,1", or all its spins.
        lattice: "chain:9", "square:4x6", "triangular:3x4" or "cubic:2x2x3".
        open: Whether the lattice does not wrap round.
        graph: A file with an edge list, or a networkx graph, whose attributes are read as that file's would be.
        columns: The two columns of vertices and perhaps the coupling's, by name or by position from 1. For a
            networkx graph, (1, 2) takes no attribute as the coupling, and (1, 2, "name") takes that one.
        first_line: What the file's first line is, where that is in doubt.
        loops: What an edge from a vertex to itself is, if it has a number.
        both_ways: How an edge counts if the file lists all in both directions.
        negate: Whether the graph's numbers are for the energy +sum J s s' + sum h s.
        pinned: The nodes of a networkx graph that keep a spin, and that spin.
        ising: Whether spins are -1 and +1, with the energy -sum J s s' - sum h s.
        coupling: J, as one number or one for each of `edges`. A dict or a pandas Series is read by edge.
        field: h, as one number, or as an array with an entry for each vertex: q numbers, or one under `ising`.
            A dict, a Series or a frame is read by node.
    """

    #: If the model was made from a `graph`, the node of each vertex. Those of a file are its names, as text.
    nodes: list[Hashable] | None
    _native: _native.Model

    def __init__(
        self,
        base: Model | Path | None = None,
        /,
        *,
        q: Exact | None = None,
        beta: float | None = None,
        p: Exact | None = None,
        arity: int | None = None,
        height: int | None = None,
        boundary: str | Iterable[int] | None = None,
        lattice: str | None = None,
        open: bool | None = None,
        graph: networkx.Graph[Any] | Path | None = None,
        columns: str | Sequence[str | int] = (),
        first_line: Literal["edge", "header", "sizes"] | None = None,
        loops: Literal["fields", "edges"] | None = None,
        both_ways: Literal["once", "twice"] | None = None,
        negate: bool = False,
        pinned: Mapping[Any, int] | None = None,
        ising: bool | None = None,
        coupling: ArrayLike | Mapping[Any, Any] | None = None,
        field: ArrayLike | Mapping[Any, Any] | None = None,
    ) -> None:
        check_type("the first argument", base, Model | str | os.PathLike, "a Model or a model file")
        check_type("beta", beta, numbers.Real, "one number")
        check_type("lattice", lattice, str, 'a name such as "square:4x6"')
        for name, flag in {"open": open, "ising": ising, "negate": negate}.items():
            check_type(name, flag, bool | np.bool_, "True or False")
        keeps_shape = graph is None and lattice is None and arity is None
        self.nodes = base.nodes if isinstance(base, Model) and keeps_shape else None
        has_signs = bool(isinstance(base, Model) and base.ising if ising is None else ising)
        if pinned is not None and (graph is None or isinstance(graph, str | os.PathLike)):
            raise InvalidInput("pinned is for the nodes of a networkx graph")
        named = columns.split(",") if isinstance(columns, str) else list(map(str, columns))
        layout = dict(columns=named, first_line=first_line, loops=loops, both_ways=both_ways, negate=negate)
        if graph is None and any(layout.values()):
            raise InvalidInput(f"{next(name for name in layout if layout[name])} is for a graph")
        if negate and coupling is not None:
            raise InvalidInput("negate is for the couplings of the graph, which coupling replaces")
        source = None
        if isinstance(graph, str | os.PathLike):
            source = _native.EdgeList(graph, layout)
            self.nodes = list(source.names())
            for note in source.notes():
                warnings.warn(note, stacklevel=2)
        elif graph is not None:
            if coupling is not None and loops is None:
                layout["columns"] = named or ["1", "2"]
            self.nodes, source = _from_networkx(graph, pinned or {}, has_signs, layout)
        if boundary is not None and not isinstance(boundary, str):
            boundary = listed(_numbered(spin, has_signs) for spin in boundary)
        parts = {
            "q": None if q is None else fraction("q", q),
            "beta": beta,
            "p": None if p is None else fraction("p", p),
            "arity": whole("arity", arity),
            "height": whole("height", height),
            "boundary": boundary,
            "lattice": lattice,
            "open": open,
            "graph": source,
            "ising": ising,
        }
        under = base._native if isinstance(base, Model) else base
        if is_labelled(coupling) or is_labelled(field):
            # The labels are those of the model's edges and vertices, so it is first made without these.
            zeros = [None if terms is None else 0.0 for terms in (coupling, field)]
            self._native = _native.Model(under, parts | {"couplings": zeros[0], "fields": zeros[1]})
            coupling, field = self._by_edge(coupling), self._by_node(field)
        self._native = _native.Model(under, parts | {"couplings": _terms(coupling), "fields": _terms(field)})
        # The library has counted the numbers, which a transposed array would pass.
        if coupling is not None and np.ndim(np.asarray(coupling)) > 1:
            raise InvalidInput("coupling is one number, or one for each edge in turn")
        if field is not None and np.ndim(np.asarray(field)) > 0:
            each = () if self.ising else (self.q,)
            shapes = (self.vertices, *each), (*self.shape, *each)
            if np.asarray(field).shape not in shapes:
                raise InvalidInput(f"field must have the shape {shapes[1]}, not {np.asarray(field).shape}")

    def _by_node(self, values: Any) -> Any:
        """What a dict, a Series or the rows of a frame hold, in the order of the vertices."""
        if not is_labelled(values):
            return values
        if hasattr(values, "columns"):
            spins = order(values.columns, range(values.shape[1]), "spin") if values.shape[1] > 1 else 0
            values = dict(zip(values.index, values.to_numpy()[:, spins], strict=True))
        keys, entries = zip(*values.items(), strict=True)
        return [entries[at] for at in order(keys, self.nodes or range(self.vertices), "node")]

    def _by_edge(self, values: Any) -> Any:
        """Likewise in the order of the edges, each of which may be labelled in either direction."""
        if not is_labelled(values):
            return values
        nodes = self.nodes or range(self.vertices)
        keys, entries = zip(*values.items(), strict=True)
        pairs = [sorted(map(str, key[:2])) if isinstance(key, tuple) else key for key in keys]
        return [
            entries[at] for at in order(pairs, [sorted(str(nodes[u]) for u in e) for e in self.edges], "edge")
        ]

    @staticmethod
    def from_toml(text: str) -> Model:
        """The model that the text of a model file holds."""
        model = Model.__new__(Model)
        model._native, model.nodes = _native.Model.from_toml(text), None
        return model

    def to_toml(self) -> str:
        """The text of a model file that holds this model."""
        return self._native.to_toml()

    def save(self, path: Path) -> None:
        """Writes a model file, which every command takes with `--model`."""
        self._native.save(path)

    @property
    def q(self) -> int | Fraction:
        """The number of spins. It may be a fraction for the random-cluster chains."""
        q = Fraction(self._native.q())
        return q.numerator if q.denominator == 1 else q

    @property
    def beta(self) -> float:
        """The inverse temperature, in the model's convention."""
        return self._native.beta()

    @property
    def ising(self) -> bool:
        """Whether the Ising convention holds."""
        return self._native.ising()

    @property
    def vertices(self) -> int:
        """The length of a state: the number of vertices, pinned ones too."""
        return int(self._native.vertices())

    @property
    def shape(self) -> tuple[int, ...]:
        """What to reshape a state to. On a lattice it is (Lz, Ly, Lx), as far as there are such sides."""
        return tuple(reversed(self._native.sides() or [self.vertices]))

    @property
    def edges(self) -> NDArray[np.int64]:
        """The two ends of each edge."""
        return self._native.edges()

    def __repr__(self) -> str:
        return f"Model({self._native})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Model) and self._native == other._native

    def __hash__(self) -> int:
        return hash((self.q, self.vertices))

    def __reduce__(self) -> tuple[Any, ...]:
        return Model.from_toml, (self.to_toml(),), {"nodes": self.nodes}


def fraction(name: str, value: Exact) -> str:
    try:
        return str(Fraction(str(value)))
    except (ValueError, ZeroDivisionError):
        raise InvalidInput(f"{name} must be a number such as 0.6 or '3/5', not {value!r}") from None


def check_type(name: str, value: object, kind: Any, wanted: str) -> None:
    """Refuses a `value` that is given and is not of this `kind`."""
    if value is not None and not isinstance(value, kind):
        raise InvalidInput(f"{name} must be {wanted}, not {type(value).__name__}")


def native(model: Model) -> _native.Model:
    if not isinstance(model, Model):
        raise InvalidInput(f"expected a Model, not {type(model).__name__}")
    return model._native


def whole(name: str, value: float | None) -> int | None:
    """Takes 1e6 too."""
    if value is None:
        return None
    if not (isinstance(value, numbers.Real) and 0 <= value < 2**64 and value == int(value)):
        raise InvalidInput(f"{name} must be a whole number that is at least 0, not {value!r}")
    return int(value)


def job(seed: int, threads: int | None) -> dict[str, int | None]:
    if seed is None:
        raise InvalidInput("seed must be a whole number; for fresh randomness, give secrets.randbits(64)")
    return {"seed": whole("seed", seed), "threads": whole("threads", threads)}


def listed(items: Iterable[object]) -> str:
    return ",".join(map(str, items))


def _numbered(spin: int, has_signs: bool) -> int:
    return 0 if has_signs and spin == -1 else spin


def _terms(values: Any) -> float | NDArray[np.float64] | None:
    if values is None:
        return None
    array = plain(values, np.float64)
    return array.ravel() if array.ndim else float(array)


def _from_networkx(
    graph: networkx.Graph[Any], pinned: Mapping[Any, int], has_signs: bool, layout: Mapping[str, object]
) -> tuple[list[Hashable], _native.EdgeList]:
    """The nodes in the order of their numbers, and the graph as the library takes it."""
    if not hasattr(graph, "is_directed"):
        raise InvalidInput(f"graph must be a networkx graph or a file, not {type(graph).__name__}")
    if graph.is_directed():
        raise InvalidInput("the graph is directed; to_undirected() makes one edge of each pair")
    nodes = list(graph)
    with contextlib.suppress(TypeError):
        nodes = sorted(nodes)
    number = {node: index for index, node in enumerate(nodes)}
    pins = []
    for node, spin in pinned.items():
        if node not in number:
            raise InvalidInput(f"the pinned node {node!r} is not in the graph")
        pins.append((number[node], whole("a pinned spin", _numbered(spin, has_signs))))
    edges = [
        ((number[a], number[b]), [(str(name), str(value)) for name, value in data.items()])
        for a, b, data in graph.edges(data=True)
    ]
    return nodes, _native.EdgeList.from_attributes(list(map(str, nodes)), edges, pins, layout)
