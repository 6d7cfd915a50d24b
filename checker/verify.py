"""Check certificates for the gap of Swendsen-Wang on trees, in whole numbers only.

The symbols, and the names of the checks (C, K, A, B, M1-M3, R, L0-L3), are those of certificates.md.
Status: 0 if every file passes, 1 if one is rejected, 2 if one is damaged or past a limit.
"""

from __future__ import annotations

import argparse
import json
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Context
from fractions import Fraction
from itertools import product, zip_longest
from math import ceil, floor, isqrt, lcm, prod
from typing import Any

BITS = 60
ONE = 1 << BITS  # In fixed point, the whole number n stands for n / ONE.
MAX_BYTES = 32 << 20
MAX_DIGITS = 40  # characters in a number
MAX_PIECES = 20_000  # boxes tried for one cell

Index = tuple[int, ...]
Span = tuple[int, int]  # a closed interval, in fixed point


class Damaged(Exception):
    """The file is not a certificate, or is past a limit."""


class Rejected(Exception):
    """A check could not be shown to hold. The message starts with its name."""


def require(holds: bool, check: str) -> None:
    if not holds:
        raise Rejected(check)


# Arithmetic. Every rounding goes outward.


def power(x: Fraction, n: int) -> tuple[Fraction, Fraction]:
    """Bounds on x^n for 0 <= x <= 1, with 0^0 = 1. The exact power could have millions of digits."""
    unit = 1 << 384
    x_low, x_high = floor(x * unit), ceil(x * unit)
    low = high = unit
    for bit in f"{n:b}":
        low, high = low * low // unit, -(-high * high // unit)
        if bit == "1":
            low, high = low * x_low // unit, -(-high * x_high // unit)
    return Fraction(low, unit), Fraction(high, unit)


def exp_minus(beta: Fraction) -> tuple[Fraction, Fraction]:
    """Bounds on e^(-beta) for beta >= 0, from 1 - x <= e^(-x) <= 1/(1 + x) at x = beta/n."""
    n = 1 << 192
    x = beta / n
    return power(max(1 - x, Fraction(0)), n)[0], power(1 / (1 + x), n)[1]


def roots(low: int, high: int) -> Span:
    """A span that holds the square root of every number from low to high."""
    return isqrt(low * ONE), isqrt(high * ONE) + 1


@dataclass(slots=True)
class Affine:
    """A function on the cube [-1, 1]^n that is within `error` of mid + sum(slopes[i] * x[i])."""

    mid: int
    slopes: Sequence[int] = ()
    error: int = 0

    @staticmethod
    def of(x: Fraction | int) -> Affine:
        mid, rest = divmod(x.numerator * ONE, x.denominator)
        return Affine(mid, (), 1 if rest else 0)

    @staticmethod
    def between(low: int, high: int, axis: int | None = None) -> Affine:
        """The coordinate that runs from low to high along an axis, or with no axis any such number."""
        mid = (low + high) // 2
        if axis is None or low == high:
            return Affine(mid, (), high - mid)
        return Affine(mid, [0] * axis + [high - mid])

    def radius(self) -> int:
        return sum(map(abs, self.slopes)) + self.error

    def span(self) -> Span:
        radius = self.radius()
        return self.mid - radius, self.mid + radius

    def __add__(self, other: Affine) -> Affine:
        slopes = [x + y for x, y in zip_longest(self.slopes, other.slopes, fillvalue=0)]
        return Affine(self.mid + other.mid, slopes, self.error + other.error)

    def __sub__(self, other: Affine) -> Affine:
        slopes = [x - y for x, y in zip_longest(self.slopes, other.slopes, fillvalue=0)]
        return Affine(self.mid - other.mid, slopes, self.error + other.error)

    def __mul__(self, other: Affine) -> Affine:
        if self is ZERO or other is ZERO:  # only for speed: the vectors are sparse
            return ZERO
        a, b = self.mid, other.mid
        slopes = [(a * y + b * x) >> BITS for x, y in zip_longest(self.slopes, other.slopes, fillvalue=0)]
        error = abs(a) * other.error + abs(b) * self.error + self.radius() * other.radius()
        # Each shift loses less than a unit: one for each slope, one for the middle, one for the error.
        return Affine((a * b) >> BITS, slopes, (error >> BITS) + len(slopes) + 2)

    def inverse(self) -> Affine:
        low, high = self.span()
        require(low > 0, "R and L (a divisor is too near 0)")
        # For any k >= 0, 1/x + kx is convex, so greatest at an end, and it is at least 2 sqrt(k).
        k = ONE**3 // (low * high)
        most = max(ONE * ONE // x + k * x // ONE + 2 for x in (low, high))
        return Affine.between(2 * isqrt(k * ONE), most) - Affine(k) * self

    def sqrt(self) -> Affine:
        """The root, wherever the function is not negative. Its enclosure may reach below 0."""
        low, high = (max(x, 0) for x in self.span())
        # For any k > 0, sqrt(x) - kx is concave, so least at an end, and it is at most 1/(4k).
        k = ONE * ONE // sum(roots(low, high)) + 1
        least = min(isqrt(x * ONE) - k * x // ONE - 1 for x in (low, high))
        return Affine.between(least, ONE * ONE // (4 * k) + 1) + Affine(k) * self


ZERO, UNIT = Affine(0), Affine(ONE)
Vector = list[Affine]
Matrix = list[Vector]  # symmetric, and kept as its lower triangle: row i has i + 1 entries


def scaled(factor: Affine, x: Vector) -> Vector:
    return [factor * entry for entry in x]


def minus(x: Vector, y: Vector) -> Vector:
    return [left - right for left, right in zip(x, y, strict=True)]


def dot(x: Vector, y: Vector) -> Affine:
    return sum((left * right for left, right in zip(x, y, strict=True)), ZERO)


def outer(x: Vector, y: Vector) -> Matrix:
    """x y', for y parallel to x."""
    return [scaled(entry, y[: i + 1]) for i, entry in enumerate(x)]


def add_to(matrix: Matrix, block: Matrix, start: int = 0) -> None:
    for i, row in enumerate(block, start):
        for j, entry in enumerate(row, start):
            matrix[i][j] += entry


def taken_from(lam: Affine, matrix: Matrix) -> Matrix:
    """lam times the identity, less the matrix."""
    return [minus([ZERO] * i + [lam], row) for i, row in enumerate(matrix)]


def positive_pivots(matrix: Matrix) -> int:
    """A number n such that the leading n x n block is positive definite all over the cube."""
    size = len(matrix)
    # Symmetric errors are at most the diagonal matrix of their absolute row sums. The elimination
    # below is exact for a matrix within `size` units of each entry, which adds size^2 to those sums.
    slack = [sum(matrix[max(i, j)][min(i, j)].error for j in range(size)) + size**2 for i in range(size)]
    # What is left is affine, and positive definite matrices are a convex set, so the corners suffice.
    corners = [[[x.mid for x in row] for row in matrix]]
    for axis in range(max(len(x.slopes) for row in matrix for x in row)):
        step = [[x.slopes[axis] if axis < len(x.slopes) else 0 for x in row] for row in matrix]
        corners = [shifted(corner, step, sign) for corner in corners for sign in (-1, 1)]
    return min(eliminate(corner, slack) for corner in corners)


def shifted(rows: list[list[int]], step: list[list[int]], sign: int) -> list[list[int]]:
    return [[x + sign * y for x, y in zip(*pair, strict=True)] for pair in zip(rows, step, strict=True)]


def eliminate(rows: list[list[int]], slack: list[int]) -> int:
    """Gaussian elimination of rows - diag(slack), in place. Count the pivots until one is not positive."""
    for k in range(len(rows)):
        pivot = rows[k][k] - slack[k]
        if pivot <= 0:
            return k
        for i in range(k + 1, len(rows)):
            row = rows[i]
            for j in range(k + 1, i + 1):
                row[j] -= row[k] * rows[j][k] // pivot
    return len(rows)


# The file.


@dataclass
class Slab:
    w0: Fraction
    w1: Fraction
    ratio: Fraction
    tables: list[dict[Index, list[list[Fraction]]]]


@dataclass
class Certificate:
    d: int
    q: int
    mono: bool
    gap: Fraction
    beta_from: Fraction
    beta_to: Fraction | None
    slabs: list[Slab]


def expect(holds: bool, complaint: str) -> None:
    if not holds:
        raise Damaged(complaint)


def parse_number(text: str) -> Fraction | int:
    """Read a number of JSON exactly, once it is known to be of a harmless size."""
    expect(text[-1].isdigit(), f"{text} is not a number")
    expect(len(text) <= MAX_DIGITS, f"a number has more than {MAX_DIGITS} characters")
    expect(abs(int(text.lower().partition("e")[2] or 0)) <= 400, "an exponent is past 400")
    return int(text) if text.lstrip("-").isdigit() else Fraction(text)


def parse_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    expect(len(dict(pairs)) == len(pairs), "an object has a key twice")
    return dict(pairs)


def field(value: Any, key: str) -> Any:
    expect(type(value) is dict and key in value, f"`{key}` is missing")
    return value[key]


def items(value: Any, what: str, length: int | None = None) -> list[Any]:
    expect(type(value) is list, f"{what} is not a list")
    expect(length in (None, len(value)), f"{what} must have length {length}")
    return list(value)


def number(value: Any, what: str) -> Fraction:
    expect(type(value) in (int, Fraction), f"{what} is not a number")  # not isinstance: a bool is an int
    return Fraction(value)


def whole(value: Any, what: str, least: int, most: int) -> int:
    expect(type(value) is int and least <= value <= most, f"{what} must be whole, from {least} to {most}")
    return int(value)


def read_slab(data: Any, d: int, pins: int) -> Slab:
    w0, w1 = (number(x, "an end of `w`") for x in items(field(data, "w"), "`w`", 2))
    slab = Slab(w0, w1, number(field(data, "ratio"), "`ratio`"), [])
    expect(0 <= w0 < w1 <= 1, "`w` must have 0 <= w0 < w1 <= 1")
    expect(0 <= slab.ratio < 1, "`ratio` must be at least 0 and less than 1")
    for k, cells in enumerate(items(field(data, "tables"), "`tables`", d), 1):
        slab.tables.append({})
        previous: Index = ()
        for cell in items(cells, "a table"):
            entries, summary = (items(x, "an index or a summary", pins) for x in items(cell, "a cell", 2))
            index = tuple(whole(i, "an entry of an index", 0, 1023 * k) for i in entries)
            expect(previous < index, "the cells of a table are out of order, or one comes twice")
            previous = index
            triples = [items(triple, "[T, u, pi]", 3) for triple in summary]
            slab.tables[-1][index] = [[number(x, "T, u or pi") for x in triple] for triple in triples]
    return slab


def read(path: str) -> Certificate:
    try:
        with open(path, "rb") as file:
            raw = file.read(MAX_BYTES + 1)
        expect(len(raw) <= MAX_BYTES, f"the file has more than {MAX_BYTES} bytes")
        hooks: dict[str, Any] = dict.fromkeys(("parse_int", "parse_float", "parse_constant"), parse_number)
        data = json.loads(raw.decode(), object_pairs_hook=parse_object, **hooks)
    except (OSError, ValueError, RecursionError, MemoryError) as error:
        raise Damaged(f"it cannot be read as JSON: {error}") from error
    whole(field(data, "format"), "`format`", 1, 1)
    expect(field(data, "boundary") in ("mono", "any"), "`boundary` must be `mono` or `any`")
    mono = data["boundary"] == "mono"
    d = whole(field(data, "arity"), "`arity`", 1, 1024)
    q = whole(field(data, "q"), "`q`", 2, 12 if mono else 3)
    gap = field(data, "gap")
    expect(type(gap) is str and bool(re.fullmatch("[0-9]{1,40}/[0-9]{1,40}", gap)), "`gap` is not a fraction")
    top, bottom = map(int, gap.split("/"))
    expect(0 < top < bottom, "`gap` must be between 0 and 1")
    start = number(field(field(data, "beta"), "from"), "`from`")
    end = None if field(data["beta"], "to") is None else number(data["beta"]["to"], "`to`")
    expect(start >= 0 and (end is None or start <= end), "`beta` must have 0 <= from <= to")
    slabs = [read_slab(slab, d, 1 if mono else q) for slab in items(field(data, "slabs"), "`slabs`")]
    expect(slabs == sorted(slabs, key=lambda slab: slab.w0), "the slabs do not run from the coldest on")
    return Certificate(d, q, mono, Fraction(top, bottom), start, end, slabs)


# What is checked.


def check_c(cert: Certificate) -> None:
    reached = Fraction(0) if cert.beta_to is None else exp_minus(cert.beta_to)[0]
    goal = exp_minus(cert.beta_from)[1]
    for slab in cert.slabs:
        if slab.w0 <= reached <= slab.w1:
            reached = slab.w1
            if reached >= goal:
                return
    raise Rejected(f"C: the slabs leave out some of the range, at or just above w = {decimal(reached, 17)}")


@dataclass
class Entry:
    """What a cell says at one pinned spin. Only `c2`, the range of c^2, is rounded."""

    c2: Span
    T: Fraction
    u: Fraction
    pi: Fraction
    zeta: Fraction
    R: Fraction
    h: Fraction
    H: Fraction


def is_empty(cell: list[Entry]) -> bool:
    return any(entry.c2[0] > entry.c2[1] for entry in cell)


class SlabChecker:
    """The checks on one slab. Making one does K, A and B."""

    def __init__(self, cert: Certificate, slab: Slab) -> None:
        self.cert, self.slab = cert, slab
        self.lam, self.kappa = 1 - cert.gap, 1 - Fraction(1, cert.q)
        self.pins = 1 if cert.mono else cert.q
        self.cold = slab.w0 == 0
        if self.cold:
            holds = cert.mono and cert.d >= 2 and 4 * cert.q * slab.w1 < 1 and slab.ratio == 0
            require(holds, "K: a cold slab must have mono, d >= 2, 4q w1 < 1 and ratio 0")
        self.tables = [
            {index: self.check_a(k, index, summary) for index, summary in table.items()}
            for k, table in enumerate(slab.tables, 1)
        ]
        # The lower ends of the cells of table 1. They are exact, so that neighbours meet.
        self.edges = [slab.ratio]
        while self.edges[-1] > slab.w0 and len(self.edges) < 1024:
            self.edges.append(self.edges[-1] * slab.ratio)
        self.check_b()

    def check_a(self, k: int, index: Index, summary: list[list[Fraction]]) -> list[Entry]:
        slab, cell = self.slab, []
        M = 2 * slab.w1 if self.cold else Fraction(1)
        for i, (T, u, pi) in zip(index, summary, strict=True):
            zeta = T + u + pi
            require(T > 0 and u >= 0 and pi >= 0 and zeta < self.lam, f"A: table {k}, cell {list(index)}")
            low = max(power(slab.ratio, i + k)[0], power(slab.w0, k)[0])
            high = min(power(slab.ratio, i)[1], power(M, k)[1])
            c2 = floor(low * ONE), ceil(high * ONE)
            R = self.lam - zeta
            cell.append(Entry(c2, T, u, pi, zeta, R, h=T / R, H=T / (R + self.kappa * u)))
        return cell

    def holding(self, vacuums: list[tuple[Fraction, Fraction]], check: str) -> Iterator[list[Entry]]:
        """Cells of table 1 that between them hold a box of vacuums, which lies within [w0, M]."""
        ranges = []
        for low, high in vacuums:
            first = sum(edge >= high for edge in self.edges)
            last = sum(edge > low for edge in self.edges)
            ranges.append(range(min(first, last), last + 1))
        for index in product(*ranges):
            require(index in self.tables[0], f"{check}: table 1 lacks the cell {list(index)}")
            yield self.tables[0][index]

    def check_b(self) -> None:
        w, one = (self.slab.w0, self.slab.w1), (Fraction(1), Fraction(1))
        for a in range(self.pins):
            list(self.holding([w if b == a else one for b in range(self.pins)], "B"))
        if not self.cert.mono:
            list(self.holding([one] * self.pins, "B"))

    def check_m(self, k: int, index: Index) -> None:
        cell = self.tables[k - 1][index]
        for index1, cell1 in self.tables[0].items():
            if self.cert.mono and index[0] != k * index1[0]:
                continue
            where = f"table {k}, cell {list(index)}, with cell {list(index1)} of table 1"
            total = tuple(i + j for i, j in zip(index, index1, strict=True))
            require(total in self.tables[k], f"M: {where}: table {k + 1} lacks the cell {list(total)}")
            if not is_empty(cell) and not is_empty(cell1):
                for a, entries in enumerate(zip(cell, cell1, self.tables[k][total], strict=True)):
                    self.check_merge(*entries, where=f"{where}, spin {a}")

    def check_merge(self, one: Entry, two: Entry, new: Entry, where: str) -> None:
        """M1 to M3. They are affine in c^2 and in c'^2, so rounding the ends outward only asks for more."""
        E1 = one.R + self.kappa * one.u * Fraction(two.c2[0], ONE)
        E2 = two.R + self.kappa * two.u * Fraction(one.c2[0], ONE)
        both = one.T * two.T / (self.lam - one.zeta * two.zeta)
        weights = [((ONE - c) * c1, c * (ONE - c1), (ONE - c) * (ONE - c1)) for c in one.c2 for c1 in two.c2]
        for name, terms in (
            ("M1", (one.T, two.T, one.T * two.T, new.T)),
            ("M2", (one.h, two.h, both, new.h)),
            ("M3", (one.T / E1, two.T / E2, both, new.H)),
        ):
            # The denominators are cleared and not rounded, because equality is allowed.
            common = lcm(*(term.denominator for term in terms))
            at_x, at_y, at_v, bound = (term.numerator * (common // term.denominator) for term in terms)
            for x, y, v in weights:
                require(x * at_x + y * at_y + v * at_v <= (x + y + v) * bound, f"{name}: {where}")

    def check_r_and_l(self, index: Index) -> None:
        """Cut the box of a cell of table d in halves until every piece passes."""
        cell = self.tables[-1][index]
        if is_empty(cell):
            return
        squares = [(floor(self.slab.w0 * ONE), ceil(self.slab.w1 * ONE))] + [entry.c2 for entry in cell]
        if self.cold:
            # Near w = c = 0, sqrt(w) and c have no bounded slope in sqrt(p) and s, so they are the
            # coordinates themselves. One more, from 0 to 1, is o / (2 sqrt(w)).
            boxes = [[roots(low, high) for low, high in squares] + [(0, ONE)]]
        else:
            boxes = [[roots(ONE - high, ONE - low) for low, high in squares]]
        for turn in range(MAX_PIECES):
            box = boxes.pop(0)
            if self.failure(cell, box):
                # No cutting will help if a single point fails too. The corners take turns at being tried.
                corner = [span[(turn >> axis) & 1] for axis, span in enumerate(box)]
                if at_corner := self.failure(cell, [(x, x) for x in corner]):
                    raise Rejected(f"{at_corner}: table {self.cert.d}, cell {list(index)}")
                axis = max(range(len(box)), key=lambda i: box[i][1] - box[i][0])
                low, high = box[axis]
                for half in (low, (low + high) // 2), ((low + high) // 2, high):
                    boxes.append([*box[:axis], half, *box[axis + 1 :]])
            elif not boxes:
                return
        raise Rejected(f"R and L: table {self.cert.d}, cell {list(index)}: undecided in {MAX_PIECES} pieces")

    def failure(self, cell: list[Entry], box: list[Span]) -> str | None:
        try:
            self.check_box(cell, [Affine.between(*span, axis) for axis, span in enumerate(box)])
        except Rejected as error:
            return str(error)
        return None

    def check_box(self, cell: list[Entry], coordinates: Vector) -> None:
        """R and L0 to L3 on one box. A vector lists e_0, ..., e_(q-1), and then f_a at the place q + a."""
        q, spins, pinned = self.cert.q, range(self.cert.q), range(self.pins)
        size = q + self.pins
        lam, over_q = Affine.of(self.lam), Affine.of(Fraction(1, q))

        def vector(a: int, at_e: Affine, at_f: Affine) -> Vector:
            return [at_e if i == a else at_f if i == q + a else ZERO for i in range(size)]

        given = coordinates[: 1 + self.pins]
        others = [(UNIT - x * x).sqrt() for x in given]
        (root_p, *s), (root_w, *c) = (others, given) if self.cold else (given, others)
        p = root_p * root_p
        w = UNIT - p
        c += [UNIT] * (q - self.pins)
        s += [ZERO] * (q - self.pins)
        root_T = [Affine.of(entry.T).sqrt() for entry in cell] + [ZERO] * (q - self.pins)

        # R
        psi = [prod(c[:a] + c[a + 1 :], start=UNIT) for a in spins]
        psi = scaled(dot(psi, psi).sqrt().inverse(), psi) + [ZERO] * self.pins
        b = [vector(a, c[a], s[a] * root_T[a]) for a in spins]
        r = [vector(a, s[a], ZERO - c[a] * root_T[a]) for a in spins]
        b_sum = [sum(column, ZERO) for column in zip(*b, strict=True)]
        S = outer(scaled(over_q, b_sum), b_sum)
        add_to(S, outer(scaled(ZERO - UNIT, psi), psi))
        for a in pinned:  # r_a is 0 at the other spins
            add_to(S, outer(r[a], r[a]))
            S[q + a][q + a] += Affine.of(cell[a].pi + cell[a].u / q)
        require(positive_pivots(taken_from(lam, S)) == size, "R")

        # The vectors and matrices of L. As s_a = 0 and there is no f_a, t_a is 0 at the other spins.
        root_phi = psi[0] * c[0]
        o = Affine.of(2) * root_w * coordinates[-1] if self.cold else root_p * root_phi * root_w.inverse()
        alpha = (UNIT + o * o).sqrt().inverse()
        alpha1 = o * alpha
        m = [w + p * psi[a] * psi[a] for a in pinned]

        def L(a: int, x: Vector) -> Vector:
            return [root_w * x[i] if i in (a, q + a) else x[i] for i in range(size)]

        n = [minus(scaled(alpha1, L(a, psi)), scaled(alpha * root_p, b[a])) for a in spins]
        t = []
        for a in pinned:
            root_m = m[a].sqrt()
            direction = L(a, minus(scaled(psi[a], psi), vector(a, UNIT, ZERO)))
            t.append(scaled(alpha * s[a] * root_p * root_m.inverse(), direction))
            t[a][q + a] += alpha1 * root_m * root_T[a] * psi[a].inverse()

        # All the blocks V_ab as one matrix. Coordinate i has the spin i mod q, and entry (i, j) of
        # L_a S L_b has a factor sqrt(w) if i has the spin a, and another if j has the spin b.
        S_times = [S, [scaled(root_w, row) for row in S], [scaled(w, row) for row in S]]
        places = [(i, int(i % q == a)) for a in spins for i in range(size)]
        stacked = [x for n_a in n for x in n_a]
        V = outer(stacked, stacked)
        for row, (i, left) in zip(V, places, strict=True):
            for column, (j, right) in enumerate(places[: len(row)]):
                row[column] += S_times[left + right][max(i, j)][min(i, j)]

        Y, X = [], [scaled(over_q, row) for row in V]
        for a in pinned:
            start, tt = a * size, outer(t[a], t[a])
            Y.append([row[start:] for row in V[start : start + size]])
            add_to(Y[a], tt)
            Y[a][q + a][q + a] += p * Affine.of(cell[a].u + cell[a].pi)
            add_to(X, tt, start)
            X[start + q + a][start + q + a] += p * Affine.of(cell[a].pi + cell[a].u / q)
        Y, X = [taken_from(lam, Y_a) for Y_a in Y], taken_from(lam, X)

        # The vacuum is between w and 1, and 1 minus it is p (psi_a s_a)^2 / m_a, as phi = (psi_a c_a)^2.
        if self.cold:
            targets = [self.tables[0][(0,)]]  # B has found it
        else:
            vacuums = []
            for a in pinned:
                root = root_p * psi[a] * s[a]
                low, high = (UNIT - root * root * m[a].inverse()).span()
                vacuums.append((max(Fraction(low, ONE), self.slab.w0), Fraction(min(high, ONE), ONE)))
            targets = list(self.holding(vacuums, "L"))
        self.check_l(Y, X, t, targets)

    def check_l(self, Y: list[Matrix], X: Matrix, t: list[Vector], targets: list[list[Entry]]) -> None:
        """L0 to L3, with the least bounds of the cells that may hold the vacuum, so for each of them."""
        q, size, pinned = self.cert.q, len(t[0]), range(self.pins)
        # By Schur's complement, [[Y, t/sqrt(h)], [., 1]] is positive definite just if Y is and t'Y^-1 t < h.
        # X has such a border for each pinned spin, and so L3 too is shown strictly.
        for a in pinned:
            h = min(target[a].h for target in targets)
            Y[a].append([*scaled(Affine.of(1 / h).sqrt(), t[a]), UNIT])
            H = min(target[a].H for target in targets)
            t_hat = [ZERO] * (a * size) + t[a] + [ZERO] * ((q - 1 - a) * size)
            X.append([*scaled(Affine.of(1 / H).sqrt(), t_hat), *[ZERO] * a, UNIT])
        pivots_Y, pivots_X = min(map(positive_pivots, Y)), positive_pivots(X)
        require(pivots_Y >= size and pivots_X >= q * size, "L0")
        for a in pinned:
            require(dot(t[a], t[a]).span()[1] <= min(target[a].T for target in targets) * ONE, "L1")
        require(pivots_Y == size + 1, "L2")
        require(pivots_X == q * size + self.pins, "L3")


def check(cert: Certificate, start: int = 0, stride: int = 1) -> tuple[int, int]:
    """Raise Rejected, or count the cells that had M, or R and L, and all the cells, in the file's order."""
    check_c(cert)
    done = seen = 0
    for place, slab in enumerate(cert.slabs):
        try:
            checker = SlabChecker(cert, slab)
            for k, table in enumerate(slab.tables, 1):
                for index in table:
                    if seen % stride == start % stride:
                        if k < cert.d:
                            checker.check_m(k, index)
                        else:
                            checker.check_r_and_l(index)
                        done += 1
                    seen += 1
        except Rejected as error:
            where = f"slab {place}, w from {decimal(slab.w0)} to {decimal(slab.w1)}"
            raise Rejected(f"{error} ({where})") from None
    return done, seen


# The command.


def decimal(x: Fraction, digits: int = MAX_DIGITS) -> str:
    """By default this is exact for every number of a file."""
    return str(Context(prec=digits).divide(x.numerator, x.denominator))


def theorem(cert: Certificate) -> str:
    if cert.mono:
        trees = f"the complete tree of arity {cert.d}, at every height, with its boundary pinned to one spin"
    else:
        trees = f"every tree with at most {cert.d} children a vertex, with any vertices pinned to any spins"
    betas = f"beta >= {decimal(cert.beta_from)}"
    if cert.beta_to is not None:
        betas = f"beta with {decimal(cert.beta_from)} <= beta <= {decimal(cert.beta_to)}"
    return f"For q = {cert.q} and every {betas}, the gap of Swendsen-Wang is at least {cert.gap} on {trees}."


def parse_share(text: str) -> tuple[int, int]:
    match = re.fullmatch("([0-9]{1,18})/([1-9][0-9]{0,17})", text)
    if not match:
        raise argparse.ArgumentTypeError("expected I/K, two whole numbers with K at least 1")
    return int(match[1]), int(match[2])


def judge(path: str, share: tuple[int, int] | None) -> tuple[int, str]:
    try:
        cert = read(path)
        done, seen = check(cert, *(share or (0, 1)))
    except Damaged as error:
        return 2, f"damaged or past a limit: {error}"
    except Rejected as error:
        return 1, f"rejected at {error}"
    if share is None:
        return 0, f"proved. {theorem(cert)}"
    passed = f"C, K, A and B passed in full, and M, R and L for {done} of {seen} cells"
    return 0, f"only the share {share[0]}/{share[1]} was checked, and nothing is proved by it. {passed}."


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", metavar="FILE")
    share_help = "do M, R and L only for every K-th cell, from I mod K on; this proves nothing"
    parser.add_argument("--share", type=parse_share, metavar="I/K", help=share_help)
    arguments = parser.parse_args(argv)
    worst = 0
    for path in arguments.files:
        status, verdict = judge(path, arguments.share)
        print(f"{path}: {verdict}", flush=True)
        worst = max(worst, status)
    return worst


if __name__ == "__main__":
    sys.exit(main())
