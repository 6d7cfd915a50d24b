"""Gaps, mixing times and exact samples of Potts and Ising models, and an audit for their samplers.

>>> import swtree
>>> tree = swtree.Model(arity=2, height=2, q=2, beta=1.2)
>>> round(swtree.gap(tree, "sw").gap, 8)
0.47252538

Every long call takes `threads`, which changes no result, and a `seed` if it draws anything. It lets other Python
threads run, and stops on Ctrl-C.
"""

from . import _native
from ._audit import Audit, Comparison, Finding, SampleAudit, audit, audit_samples, baseline
from ._check import Check, Claim, check
from ._errors import Error, InvalidInput, SamplerError, TooLarge, Unsupported
from ._model import Model
from ._proof import Proof, prove, verify
from ._questions import (
    Curve,
    EntropyLoss,
    Gap,
    MixingTime,
    Solution,
    Spectrum,
    Statistics,
    curve,
    entropy,
    gap,
    mix,
    solve,
    spectrum,
)
from ._request import Lattice, Request
from ._sampling import Trace, exact_samples, sample

__version__ = _native.VERSION

__all__ = [
    "Audit",
    "Check",
    "Claim",
    "Comparison",
    "Curve",
    "EntropyLoss",
    "Error",
    "Finding",
    "Gap",
    "InvalidInput",
    "Lattice",
    "MixingTime",
    "Model",
    "Proof",
    "Request",
    "SampleAudit",
    "SamplerError",
    "Solution",
    "Spectrum",
    "Statistics",
    "TooLarge",
    "Trace",
    "Unsupported",
    "audit",
    "audit_samples",
    "baseline",
    "check",
    "curve",
    "entropy",
    "exact_samples",
    "gap",
    "mix",
    "prove",
    "sample",
    "solve",
    "spectrum",
    "verify",
]
