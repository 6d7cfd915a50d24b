"""Times dwave-samplers' random-order Gibbs sweep on the models of the `glauber` section of samplers.rs.

Needs `pip install dwave-samplers`. Prints nanoseconds an update. Set-up is left out by taking the
difference between a long run and a run of one sweep.
"""

import dimod
import numpy as np
from dwave.samplers import SimulatedAnnealingSampler

BETA = 1.2
UPDATES = 1 << 24


def mono_tree(height):
    """The binary Ising tree. Each edge has J = 1/2, so the two pins of a leaf are a field of 1."""
    n = (2 << height) - 1
    children = np.arange(1, n)
    fields = np.where(np.arange(n) >= n // 2, -1.0, 0.0)
    edges = ((children - 1) // 2, children, np.full(n - 1, -0.5))
    return dimod.BinaryQuadraticModel.from_numpy_vectors(fields, edges, 0.0, "SPIN")


def sampling_ns(model, sweeps):
    samples = SimulatedAnnealingSampler().sample(
        model,
        beta_schedule_type="custom",
        beta_schedule=[BETA] * sweeps,
        randomize_order=True,
        proposal_acceptance_criteria="Gibbs",
        seed=1,
    )
    return samples.info["timing"]["sampling_ns"]


for height in (9, 14, 19):
    model, sweeps = mono_tree(height), UPDATES >> (height + 1)
    long, short = (min(sampling_ns(model, count) for _ in range(2)) for count in (sweeps + 1, 1))
    print(f"2^{height + 1} vertices {(long - short) / (sweeps * model.num_variables):8.2f}")
