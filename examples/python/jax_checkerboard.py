"""Heat bath on a checkerboard in JAX, for `swtree audit`. It is compiled once for each shape of a request.

python3 -m venv venv && venv/bin/pip install jax
swtree audit --ising --lattice square:2,4,6,8,16 --runs 64 -- \\
    venv/bin/python examples/python/jax_checkerboard.py
"""

import json
import sys
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np


def run(spins: Any, beta: float, steps: int, seed: np.uint32) -> Any:
    colours, key = jnp.indices(spins.shape[1:]).sum(axis=0) % 2, jax.random.key(seed)

    def half_sweep(t: int, spins: Any) -> Any:
        around = sum(jnp.roll(spins, by, axis) for by in (1, -1) for axis in (1, 2))
        noise = jax.random.logistic(jax.random.fold_in(key, t), spins.shape)
        return jnp.where(colours == t % 2, jnp.where(noise < 2 * beta * around, 1, -1), spins)

    return jax.lax.fori_loop(0, 2 * steps, half_sweep, spins)


if __name__ == "__main__":
    compiled = jax.jit(run)
    for line in sys.stdin:
        request = json.loads(line)
        starts = np.array(request["starts"], np.int32).reshape(-1, *request["lattice"]["size"][::-1])
        ends = compiled(starts, request["beta"], request["steps"], np.uint32(request["seed"]))
        print(json.dumps({"states": np.asarray(ends).reshape(len(starts), -1).tolist()}), flush=True)
