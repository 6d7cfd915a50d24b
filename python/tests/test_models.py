import pickle
from fractions import Fraction

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import swtree
from swtree import Model


def test_keywords_override_a_file_or_a_model(tmp_path):
    model = Model(lattice="square:3x2", open=True, ising=True, beta=0.4, coupling=np.arange(7) - 3)
    model.save(tmp_path / "glass.toml")
    assert Model(tmp_path / "glass.toml") == model == pickle.loads(pickle.dumps(model))
    assert Model(str(tmp_path / "glass.toml"), beta=1) == Model(model, beta=1) != model
    assert (model.q, model.beta, model.vertices, model.shape, model.edges.shape) == (
        2,
        0.4,
        6,
        (2, 3),
        (7, 2),
    )


def test_numbers_are_taken_as_they_print():
    models = [
        Model(arity=np.int64(2), height=1, q=3, p=p) for p in (0.6, "3/5", Fraction(3, 5), np.float32(0.6))
    ]
    assert {repr(model) for model in models} == {"Model(d = 2, h = 1, mono, q = 3, p = 3/5)"}
    assert Model(models[0], boundary=np.array([0, 1, 2, 2])) == Model(models[0], boundary="0,1,2,2")


def test_a_networkx_graph_is_the_model_of_its_edge_list(tmp_path):
    graph = nx.Graph()
    for index, (a, b) in enumerate(reversed(list(nx.grid_2d_graph(2, 3).edges))):
        graph.add_edge(a, b, weight=index / 4 - 0.5)
    nx.write_edgelist(graph, tmp_path / "edges")
    field = np.linspace(-1, 1, 6)
    given, read = (Model(graph=g, ising=True, beta=0.7, field=field) for g in (graph, tmp_path / "edges"))
    assert given.nodes == sorted(graph)
    assert swtree.solve(given).log_z == pytest.approx(swtree.solve(read).log_z, rel=1e-12)


def test_a_coupling_has_the_same_names_in_a_graph_and_in_a_file(tmp_path):
    graph = nx.Graph([(0, 1, {"J": -2}), (1, 2, {"coupling": 0.5}), (2, 3, {})])
    nx.write_edgelist(graph, tmp_path / "edges")
    assert Model(graph=graph, q=2, beta=1) == Model(graph=tmp_path / "edges", q=2, beta=1)
    with pytest.raises(swtree.InvalidInput, match="being replaced"):
        Model(Model(graph=graph, q=2, beta=1), graph=nx.star_graph(3))


def test_an_edge_list_brings_its_names_and_its_notes(tmp_path):
    (tmp_path / "edges").write_text("1 2\n2 10\n")
    with pytest.warns(UserWarning, match="no edge names 3"):
        model = Model(graph=tmp_path / "edges", ising=True, beta=1)
    assert model.nodes == ["1", "2", "10"]
    assert Model(model, field={10: 3, 1: 1, 2: 2}) == Model(model, field=[1, 2, 3])


def test_labelled_fields_are_read_by_their_labels():
    chain = Model(lattice="chain:3", ising=True, beta=1)
    assert Model(chain, field=pd.Series({2: 1, 1: 2, 0: 3})) == Model(chain, field=[3, 2, 1])
    with pytest.raises(swtree.InvalidInput, match="each node"):
        Model(chain, field={0: 1, 1: 2, 5: 3})


def test_a_spin_may_be_minus_one_wherever_the_convention_comes_from():
    tree = Model(arity=2, height=0, ising=True, beta=0.5, boundary=[-1, 1])
    assert tree == Model(tree, boundary=[0, 1])
    edge = nx.path_graph(2)
    assert Model(tree, graph=edge, pinned={0: -1}) == Model(tree, graph=edge, pinned={0: 0})


def test_nodes_of_any_kind_can_be_pinned():
    graph = nx.MultiGraph([("free", 7), ("free", 7)])
    for spin in (-1, 1):
        model = Model(graph=graph, pinned={7: spin}, ising=True, beta=0.3)
        down, up = swtree.solve(model).root_marginal
        assert up - down == pytest.approx(spin * np.tanh(0.6))


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ({"beta": None}, "needs beta or p"),
        ({"beta": float("nan")}, "beta must be"),
        ({"beta": np.linspace(0, 1)}, "beta must be one number"),
        ({"lattice": (3, 3)}, "lattice must be a name"),
        ({"ising": 1}, "True or False"),
        ({"p": 0.5}, "not both"),
        ({"q": "many"}, "q must be a number"),
        ({"height": 2}, "only a complete tree"),
        ({"height": -1}, "height must be a whole number"),
        ({"coupling": [1, 2]}, "2 couplings for 4 edges"),
        ({"coupling": np.ones((2, 2))}, "one for each edge"),
        ({"field": np.ones((3, 4))}, r"shape \(4, 3\), not \(3, 4\)"),
        ({"field": np.nan}, "finite"),
        ({"ising": True}, "q = 2"),
        ({"pinned": {0: 1}}, "networkx"),
        ({"lattice": None, "graph": nx.DiGraph([(0, 1)])}, "directed"),
        ({"lattice": None, "graph": nx.path_graph(2), "pinned": {5: 0}}, "node 5"),
        ({"lattice": None, "graph": [(0, 1)]}, "networkx graph"),
    ],
)
def test_a_bad_model_is_a_value_error_that_names_the_cause(parts, cause):
    with pytest.raises(ValueError, match=cause):
        Model(**{"lattice": "chain:4", "q": 3, "beta": 1} | parts)


def test_each_kind_of_refusal_has_its_exception():
    with pytest.raises(swtree.TooLarge):
        Model(lattice="cubic:9999", q=2, beta=1)
    with pytest.raises(swtree.Unsupported, match="q = 2"):
        swtree.gap(Model(lattice="chain:3", q=3, beta=1, coupling=-1))


@pytest.mark.parametrize("name", ["Jij", "w", "Weight"])
def test_attributes_are_read_as_in_a_file(name):
    graph = nx.Graph([(0, 1, {name: -2, "colour": "red"}), (1, 2, {name: 0.5})])
    assert Model(graph=graph, q=2, beta=1) == Model(graph=nx.path_graph(3), q=2, beta=1, coupling=[-2, 0.5])


def test_a_graph_with_two_readings_is_refused_as_its_file_is():
    graph, law = nx.Graph([(0, 1, {"length": 3}), (1, 1, {"length": 2})]), {"ising": True, "beta": 1}
    with pytest.raises(swtree.InvalidInput, match="may or may not be a coupling"):
        Model(graph=graph, **law)
    with pytest.raises(swtree.InvalidInput, match="a field or a loop"):
        Model(graph=graph, columns=(1, 2, "length"), **law)
    found = Model(graph=graph, columns=(1, 2, "length"), loops="fields", negate=True, **law)
    assert found == Model(graph=nx.path_graph(2), coupling=[-3], field=[0, -2], **law)


def test_a_graph_without_couplings_takes_none_from_another_model():
    weighted = Model(graph=nx.path_graph(3), coupling=[2, 3], q=2, beta=1)
    with pytest.raises(swtree.InvalidInput, match="being replaced"):
        Model(weighted, graph=nx.path_graph(3))


def test_frames_and_series_go_by_label():
    path = Model(graph=nx.path_graph("abc"), q=2, beta=1)
    field = pd.DataFrame([[5, 6], [1, 2], [3, 4]], list("cab"), [1, 0])
    assert Model(path, field=field) == Model(path, field=[[2, 1], [4, 3], [6, 5]])
    assert Model(path, coupling=pd.Series({("c", "b"): 7, ("a", "b"): 2})) == Model(path, coupling=[2, 7])
    start = pd.Series({"c": 1, "a": 0, "b": 0})
    assert swtree.sample(path, steps=0, start=start, states=True).states.tolist() == [[[0, 0, 1]]]
    matrix = pd.DataFrame([[0, 0.5, 0.5], [0.25, 0.25, 0.5], [0.9, 0, 0.1]], [0, 1, 2], ["2", "0", "1"])
    assert swtree.gap(matrix).gap == pytest.approx(0.22984, abs=1e-5)

    named = Model(graph=nx.path_graph(["v9", "v10", "hub", "v1"]), ising=True, beta=0.5, field=[1, -1, 0, 1])
    states = pd.DataFrame(swtree.exact_samples(named, 3000), columns=named.nodes)
    assert swtree.audit_samples(states[["v9", "v1", "hub", "v10"]], named, independent=True)


def unaligned(values, path):
    """The same values as one field of a structured array, and in a file at an odd offset."""
    record = np.zeros(values.shape, [("pad", "i1"), ("value", values.dtype)])
    record["value"] = values
    path.write_bytes(b"x" + values.tobytes())
    return record["value"], np.memmap(path, values.dtype, "r", 1, values.shape)


def test_an_array_gives_its_values_whatever_its_strides(tmp_path):
    model = Model(lattice="chain:4", ising=True, beta=0.4)
    states, matrix = swtree.exact_samples(model, 500).astype(np.int64), np.array([[0.9, 0.1], [0.2, 0.8]])
    for view in unaligned(states, tmp_path / "states"):
        assert swtree.audit_samples(view, model).json == swtree.audit_samples(states, model).json
        assert (swtree.sample(model, steps=0, start=view, states=True).states[0] == states).all()
    for view in unaligned(matrix, tmp_path / "matrix"):
        assert swtree.gap(view).gap == pytest.approx(0.3)
        assert Model(model, field=view.reshape(4)) == Model(model, field=matrix.ravel())
