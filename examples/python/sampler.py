"""Swendsen-Wang in plain Python:  swtree audit --chain sw -- python3 examples/python/sampler.py"""

import json
import math
import random
import sys


def step(spins, q, p, edges, pinned):
    parent = list(range(len(spins)))

    def find(u):
        while parent[u] != u:
            parent[u] = u = parent[parent[u]]
        return u

    for a, b in edges:
        if spins[a] == spins[b] and random.random() < p:
            parent[find(a)] = find(b)
    colour = {find(u): spin for u, spin in pinned}
    roots = [find(u) for u in range(len(spins))]
    for root in roots:
        if root not in colour:
            colour[root] = int(random.random() * q)
    return [colour[root] for root in roots]


for line in sys.stdin:
    request = json.loads(line)
    random.seed(request["seed"])
    p = 1 - math.exp(-request["beta"])
    states = request["starts"]
    for _ in range(request["steps"]):
        states = [step(spins, request["q"], p, request["edges"], request["pinned"]) for spins in states]
    print(json.dumps({"states": states}), flush=True)
