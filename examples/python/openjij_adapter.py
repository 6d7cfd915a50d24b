"""OpenJij's Swendsen-Wang updater, for `swtree audit`. It is an Ising sampler, so pass `-q 2`.

    python3 -m venv venv && venv/bin/pip install openjij==0.12.3
    swtree audit -q 2 -- venv/bin/python examples/python/openjij_adapter.py
    swtree audit -q 2 -- venv/bin/python examples/python/openjij_adapter.py --warm 16

Each run is seeded afresh, as each read of OpenJij's own SASampler is.
"""

import argparse
import collections
import itertools
import json
import random
import sys

from openjij import cxxjij

parser = argparse.ArgumentParser()
parser.add_argument("--warm", type=int, default=0, help="steps to throw away after seeding, before the start is set")
warm = parser.parse_args().warm


def ising_graph(edges, pins, index):
    """A Potts edge is an Ising coupling of 1/2, and an edge to a pin is a field. OpenJij's energy is +J·s·s."""
    terms = collections.defaultdict(float)
    for edge in edges:
        free = sorted(index[u] for u in edge if u in index)
        if len(free) == 1:
            terms[free[0]] -= sum(pins[u] - 0.5 for u in edge if u in pins)
        elif len(set(free)) == 2:
            terms[tuple(free)] -= 0.5
    graph = cxxjij.graph.Sparse(len(index))
    for where, strength in terms.items():
        graph[where] = strength
    return graph


def run(system, start, beta, steps, seed):
    done = itertools.count(1)

    def after_step(_system, _beta):
        if next(done) == warm:
            system.reset_spins(start)

    system.reset_spins(start)
    schedule = [(beta, warm + steps)]
    cxxjij.algorithm.Algorithm_SwendsenWang_run(system, seed, schedule, after_step if warm else None)
    return cxxjij.result.get_solution(system)


for line in sys.stdin:
    request = json.loads(line)
    if request["q"] != 2:
        sys.exit("OpenJij's updater is for Ising models: pass -q 2")
    random.seed(request["seed"])
    pins = dict(request["pinned"])
    index = {u: i for i, u in enumerate(u for u in range(request["vertices"]) if u not in pins)}
    system = cxxjij.system.make_classical_ising([1] * len(index), ising_graph(request["edges"], pins, index))
    for state in request["starts"]:
        start = [2 * state[u] - 1 for u in index]
        end = run(system, start, request["beta"], request["steps"], random.getrandbits(32))
        for u, spin in zip(index, end):
            state[u] = (spin + 1) // 2
    print(json.dumps({"states": request["starts"]}), flush=True)
