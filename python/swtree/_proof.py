"""Theorems on the gap of SW at every height, from certificates."""

from __future__ import annotations

import dataclasses
import json
import os
from fractions import Fraction
from typing import Literal

from . import _native
from ._model import job, whole
from ._results import Verdict, read


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Proof(Verdict):
    """What a search or a certificate came to. It has passed if the statement is proved."""

    verdict: Literal["proved", "rejected"]
    #: The theorem in words.
    statement: str
    #: The cell and the inequality that failed, or where the search ended.
    reason: str | None


def _proof(source: str) -> Proof:
    found = json.loads(source)
    text = "\n".join(filter(None, [found["statement"], found["reason"]]))
    return read(Proof, found, passed=found["verdict"] == "proved", text=text)


def prove(
    *,
    arity: int,
    q: int,
    boundary: Literal["mono", "any"] = "mono",
    beta: float | tuple[float, float] | str,
    gap: float | Fraction | str,
    out: str | os.PathLike[str] | None = None,
    threads: int | None = None,
) -> Proof:
    """Searches for a certificate that the gap of SW is at least `gap` at every height.

    Args:
        boundary: "mono" for complete trees under a boundary of one spin, or "any" for every tree with at most
            `arity` children a vertex and any pins.
        beta: One value, the two ends of an interval, or "all".
        gap: A float stands for the decimal that it prints as.
        out: Where the certificate is written, if one is found.
    """
    temperatures = "..".join(map(str, beta)) if isinstance(beta, tuple | list) else str(beta)
    words = (boundary, temperatures, str(gap))
    return _proof(_native.prove(whole("arity", arity), whole("q", q), words, out, job(0, threads)))


def verify(path: str | os.PathLike[str], *, threads: int | None = None) -> Proof:
    """Checks a certificate. A wrong one is rejected, and a damaged one raises `InvalidInput`."""
    return _proof(_native.verify(path, job(0, threads)))
