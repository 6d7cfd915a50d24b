"""Tests of verify.py: the sample certificates, tampered and damaged ones, and the arithmetic."""

import copy
import json
import random
from collections.abc import Callable
from decimal import Decimal, localcontext
from fractions import Fraction
from itertools import product
from math import isqrt, prod
from pathlib import Path
from typing import Any

import pytest
import verify
from verify import ONE, Affine

PROOFS = Path(__file__).parent.parent / "fixtures" / "proofs"
Run = Callable[..., tuple[int, str]]


@pytest.fixture
def run(tmp_path: Path, capsys: pytest.CaptureFixture[str]) -> Run:
    """Run the command on one file, given as bytes or as data, for its status and its one line."""

    def run(content: Any, *options: str) -> tuple[int, str]:
        path = tmp_path / "certificate.json"
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        status = verify.main([str(path), *options])
        out, err = capsys.readouterr()
        assert err == "" and out.count("\n") == 1
        return status, out.removeprefix(f"{path}: ")

    return run


def load(name: str = "mono-d2-q2") -> Any:
    return json.loads((PROOFS / f"{name}.json").read_text())


def hot(name: str = "mono-d2-q2") -> Any:
    """The slabs of a sample that serve beta <= 0.3, which are quick to check."""
    data = load(name)
    data["beta"]["to"] = 0.3
    data["slabs"] = [slab for slab in data["slabs"] if slab["w"][1] > 0.74]
    return data


def assert_rejected(result: tuple[int, str], check: str) -> None:
    assert result[0] == 1 and result[1].startswith(f"rejected at {check}:"), result


# Valid certificates.


@pytest.mark.parametrize(("d", "q", "gap"), [(2, 2, "1/3"), (2, 3, "1/6"), (3, 2, "1/3")])
def test_mono_samples_pass(run: Run, d: int, q: int, gap: str) -> None:
    status, line = run((PROOFS / f"mono-d{d}-q{q}.json").read_bytes())
    assert status == 0 and line.startswith(f"proved. For q = {q} and every beta >= 0,")
    assert f"at least {gap} on the complete tree of arity {d}," in line


def test_hot_slabs_of_any_pass(run: Run) -> None:
    status, line = run(hot("any-d2-q2") | {"note": "an unknown key"})
    assert status == 0 and "0 <= beta <= 0.3" in line and "any vertices pinned to any spins" in line


def test_a_share_claims_nothing(run: Run) -> None:
    status, line = run(load(), "--share", "1/7")
    assert status == 0 and "nothing is proved" in line and "at least" not in line


def test_shares_split_the_cells(monkeypatch: pytest.MonkeyPatch) -> None:
    calls: list[object] = []
    monkeypatch.setattr(verify.SlabChecker, "check_m", lambda self, k, i: calls.append((self.slab.w0, k, i)))
    monkeypatch.setattr(verify.SlabChecker, "check_r_and_l", lambda self, i: calls.append((self.slab.w0, i)))
    cert = verify.read(str(PROOFS / "mono-d3-q2.json"))
    for start in (0, 4, 2):
        verify.check(cert, start, 3)
    assert len(calls) == len(set(calls)) == sum(len(table) for slab in cert.slabs for table in slab.tables)


@pytest.mark.parametrize("share", ["1/0", "1", "a/b", "1/2/3"])
def test_bad_share(share: str) -> None:
    with pytest.raises(SystemExit, match="2"):
        verify.main(["unread.json", "--share", share])


def test_worst_status_of_several_files(tmp_path: Path) -> None:
    assert verify.main([str(tmp_path / "absent.json"), str(PROOFS / "mono-d2-q2.json")]) == 2


# Tampered certificates.


@pytest.mark.parametrize("slab", [0, 5, -1])
def test_c_missing_slab(run: Run, slab: int) -> None:
    data = load()
    del data["slabs"][slab]
    assert_rejected(run(data), "C")


@pytest.mark.parametrize("to", [1.2000002, 1.3, None])
def test_widened_range(run: Run, to: float | None) -> None:
    data = load("any-d2-q2")
    data["beta"]["to"] = to
    assert_rejected(run(data), "C")


def test_widened_range_with_a_stretched_slab(run: Run) -> None:
    data = hot()
    data["beta"]["to"], data["slabs"][0]["w"][0] = 0.9, 0.4
    assert_rejected(run(data), "B")


@pytest.mark.parametrize(("name", "gap"), [("mono-d2-q2", "7/20"), ("mono-d2-q3", "1/5")])
def test_raised_gap(run: Run, name: str, gap: str) -> None:
    assert run(load(name) | {"gap": gap})[0] == 1


@pytest.mark.parametrize("change", [{"ratio": 0.5}, {"w": [0, 0.125]}])
def test_k(run: Run, change: dict[str, Any]) -> None:
    data = load()
    data["slabs"][0].update(change)
    assert_rejected(run(data), "K")


def test_k_needs_mono_and_two_children(run: Run) -> None:
    for boundary, d in ("any", 2), ("mono", 1):
        slab = {"w": [0, 0.01], "ratio": 0, "tables": [[]] * d}
        change = {"boundary": boundary, "arity": d, "beta": {"from": 5, "to": None}, "slabs": [slab]}
        assert_rejected(run(load() | change), "K")


@pytest.mark.parametrize("summary", [[0, 0, 0], [0.1, -1e-9, 0], [0.1, 0, -1e-9], [0.05, 0.4, 0.5]])
def test_a(run: Run, summary: list[float]) -> None:
    data = hot("any-d2-q2")
    data["slabs"][0]["tables"][1][-1][1][1] = summary
    assert_rejected(run(data, "--share", "0/1000"), "A")


@pytest.mark.parametrize(
    ("table", "index", "check"), [(0, [0, 2], "B"), (0, [2, 0], "B"), (0, [0, 0], "B"), (1, [2, 2], "M")]
)
def test_missing_cell(run: Run, table: int, index: list[int], check: str) -> None:
    data = hot("any-d2-q2")
    tables = data["slabs"][0]["tables"]
    tables[table] = [cell for cell in tables[table] if cell[0] != index]
    assert_rejected(run(data), check)


def test_missing_cell_for_the_new_vacuum(run: Run) -> None:
    data = hot()
    del data["slabs"][0]["tables"][0][0]
    data["slabs"][0]["w"][1] = data["slabs"][1]["w"][0] = 0.78  # so that no pin needs cell 0
    assert_rejected(run(data), "L")


@pytest.mark.parametrize("check", ["M1", "M2", "M3", "L1", "L2", "L3"])
def test_one_bound_lowered(run: Run, check: str) -> None:
    """Lower one of T, h and H in a cell and keep the other two, so that only one inequality feels it."""
    data = load()
    table, cell = (1, 0) if check[0] == "M" else (0, 6)
    summary = data["slabs"][9]["tables"][table][cell][1][0]
    T, u, pi = summary
    lam, kappa = 2 / 3, 1 / 2
    bounds = [T, T / (lam - T - u - pi), T / (lam - T - u - pi + kappa * u)]
    bounds[int(check[1]) - 1] *= 0.9
    T, h, H = bounds
    u = (T / H - T / h) / kappa
    summary[:] = T, u, lam - T / h - T - u
    assert_rejected(run(data), check)


def test_r(run: Run) -> None:
    data = load()
    data["slabs"][3]["tables"][1][0][1][0] = [0.1, 0, 0.56]
    status, line = run(data)
    assert_rejected((status, line), "R")
    assert "table 2, cell [10]" in line and "slab 3" in line


def test_l0(run: Run) -> None:
    """A gap far too great for a path. L0 cannot fail alone, since L2 and L3 rest on it."""
    slab = {"w": [0.5, 0.6], "ratio": 0, "tables": [[[[0], [[0.01, 0, 0]]]]]}
    change = {"arity": 1, "gap": "9/10", "beta": {"from": 0.6, "to": 0.6}, "slabs": [slab]}
    assert_rejected(run(load() | change), "L0")


def test_running_out_of_pieces_is_no_proof(run: Run, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(verify, "MAX_PIECES", 1)
    assert_rejected(run(load()), "R and L")


# Damaged files.


@pytest.mark.parametrize(
    ("old", "new"),
    [
        *[("0.004876", x) for x in ("NaN", "-Infinity", "true", "null", '"1"', "1e999999999", "1" * 5000)],
        *[('"1/3"', x) for x in ('"1/0"', '"0/3"', '"3/3"', '"-1/3"', '"0.3"', "0.3")],
        *[('"format":1', x) for x in ('"format":2', '"format":true', '"form":1', '"format":1,"format":1')],
        *[('"arity":2', f'"arity":{x}') for x in (0, 3, 2.0, 1025)],
        *[('"q":2', f'"q":{x}') for x in (1, 13)],
        *[('"mono"', x) for x in ('"wired"', '"any"', "[]")],
        *[("[[7],", x) for x in ("[[8],", "[[9],", "[[-1],", "[[7.5],", "[[7,7],", "[7,")],
        *[("[0.0,0.03125]", x) for x in ("[0,0]", "[-1,0.5]", "[0,2]", "[0]", "[0.5,0.6]")],
        ("[[8],", "[[1024],"),
        ('"ratio":0.0', '"ratio":1'),
        ('"from":0.0', '"from":-1'),
        ('"from":0.0,"to":null', '"from":2,"to":1'),
        (',"to":null', ""),
    ],
    ids=lambda text: text[:24],
)
def test_damaged_field(run: Run, old: str, new: str) -> None:
    status, line = run((PROOFS / "mono-d2-q2.json").read_text().replace(old, new, 1).encode())
    assert status == 2 and line.startswith("damaged")


@pytest.mark.parametrize("raw", [b"", b"[]", b"7", b'{"format":1', b"\xff\xfe", b"[" * 100_000], ids=len)
def test_not_a_certificate(run: Run, raw: bytes) -> None:
    assert run(raw)[0] == 2


def test_huge_file(run: Run) -> None:
    assert run(json.dumps(hot()).encode() + b" " * verify.MAX_BYTES)[0] == 2


def test_any_value_anywhere_gets_a_verdict(run: Run) -> None:
    rng, sample = random.Random(1), hot()
    for _ in range(200):
        node = data = copy.deepcopy(sample)
        while True:
            key = rng.choice(list(node) if isinstance(node, dict) else range(len(node)))
            if not isinstance(node[key], dict | list) or rng.random() < 0.15:
                break
            node = node[key]
        node[key] = rng.choice([None, False, "", [], {}, 0, 1, -1, 0.5, 1e-300, 1e300])
        assert run(data)[0] in (0, 1, 2)


# The arithmetic.


def at(form: Affine, point: list[Fraction]) -> tuple[Fraction, Fraction]:
    """The values that a form allows at a point of the cube."""
    mid = Fraction(form.mid) + sum(slope * x for slope, x in zip(form.slopes, point, strict=False))
    return (mid - form.error) / ONE, (mid + form.error) / ONE


def random_form(rng: random.Random) -> Affine:
    """Sizes run down to a few units, where rounding matters most."""
    size, width = (1 << rng.choice([0, 2, 30, 57, 60, 63]) for _ in range(2))
    slopes = [rng.randint(-width, width) for _ in range(rng.randint(0, 3))]
    return Affine(rng.randint(-size, size), slopes, rng.choice([0, rng.randint(0, width)]))


def test_affine_operations_enclose_exact_values() -> None:
    rng = random.Random(2)
    for _ in range(5000):
        f, g = random_form(rng), random_form(rng)
        point = [Fraction(rng.choice([-999, 999, rng.randint(-999, 999)]), 999) for _ in range(3)]
        x, y = rng.choice(at(f, point)), rng.choice(at(g, point))
        cases = [(f + g, x + y), (f - g, x - y), (f * g, x * y), (Affine.of(x), x)]
        cases.append((f * verify.ZERO, Fraction(0)))
        if f.span()[0] > 0:
            cases.append((f.inverse(), 1 / x))
        else:
            with pytest.raises(verify.Rejected):
                f.inverse()
        for form, exact in cases:
            low, high = at(form, point)
            assert form.span()[0] <= low * ONE <= exact * ONE <= high * ONE <= form.span()[1]
        if x >= 0:
            low, high = at(f.sqrt(), point)
            assert high >= 0 and max(low, Fraction(0)) ** 2 <= x <= high**2


def test_powers_and_exponentials() -> None:
    for x, n in product([Fraction(0), Fraction(1, 3), Fraction("0.971568"), Fraction(1)], [0, 1, 2, 77]):
        low, high = verify.power(x, n)
        assert low <= x**n <= high < low + Fraction(1, 10**100)
    assert verify.exp_minus(Fraction(0)) == (Fraction(1), Fraction(1))
    with localcontext() as context:
        context.prec = 200
        for beta in "1e-30", "0.3", "1.2", "40", "1000":
            low, high = verify.exp_minus(Fraction(beta))
            assert low < Fraction((-Decimal(beta)).exp()) < high < low + Fraction(1, 10**50)


def test_positive_pivots() -> None:
    def pivots(off_diagonal: Affine) -> int:
        return verify.positive_pivots([[verify.UNIT], [off_diagonal, verify.UNIT]])

    half = ONE // 2
    assert pivots(Affine(half, [half - 100])) == pivots(Affine(half, [], half - 100)) == 2
    # Each of these allows a singular matrix.
    assert pivots(Affine(half, [0, -half])) == pivots(Affine(-half, [], half)) == pivots(verify.UNIT) == 1
    # So does a matrix of rank 2 whose elimination has to round.
    rng = random.Random(3)
    for _ in range(300):
        rows = [(rng.randint(-(10**9), 10**9), rng.randint(-(10**9), 10**9)) for _ in range(3)]
        gram = [[Affine(a * c + b * d) for c, d in rows[: i + 1]] for i, (a, b) in enumerate(rows)]
        assert verify.positive_pivots(gram) < 3


def root(x: Fraction) -> Fraction:
    return Fraction(isqrt((x.numerator << 400) // x.denominator), 1 << 200)


@pytest.mark.parametrize(("name", "place"), [("mono-d2-q3", 0), ("mono-d2-q3", 12), ("any-d2-q2", 11)])
def test_matrices_enclose_the_page(name: str, place: int, monkeypatch: pytest.MonkeyPatch) -> None:
    """Compare the forms of a small box with the formulas of the page, entry by entry at a point of it."""
    cert = verify.read(str(PROOFS / f"{name}.json"))
    checker = verify.SlabChecker(cert, cert.slabs[place])
    cells = list(checker.tables[-1].values())
    cell, q, pins, lam = cells[len(cells) // 3], cert.q, checker.pins, 1 - cert.gap
    w = (checker.slab.w0 + checker.slab.w1) / 2
    p = 1 - w
    c = [root(Fraction(sum(entry.c2), 2 * ONE)) for entry in cell] + [Fraction(1)] * (q - pins)
    s = [root(1 - x * x) for x in c]
    values = [root(w), c[0], Fraction(3, 4)] if checker.cold else [root(p), *s[:pins]]
    point = [Fraction(1), Fraction(-1, 2), Fraction(1, 3)]
    width = ONE >> 16
    coordinates = [
        Affine(round(x * ONE - point[i] * width), [0] * i + [width], 1) for i, x in enumerate(values)
    ]
    found: list[Any] = []
    monkeypatch.setattr(checker, "check_l", lambda *arguments: found.extend(arguments))
    checker.check_box(cell, coordinates)
    Y, X, t_forms, targets = found

    axes, spins = range(q + pins), range(q)
    e = [[int(i == a) for i in axes] for a in spins]
    f = [[int(i == q + a) for i in axes] for a in spins]
    L = [[root(w) if e[a][i] or f[a][i] else 1 for i in axes] for a in spins]
    T = [entry.T for entry in cell] + [Fraction(0)] * (q - pins)
    psi = [prod(c, start=Fraction(1)) / x for x in c] + [Fraction(0)] * pins
    psi = [x / root(sum((y * y for y in psi), Fraction(0))) for x in psi]
    phi = (psi[0] * c[0]) ** 2
    b = [[c[a] * e[a][i] + s[a] * root(T[a]) * f[a][i] for i in axes] for a in spins]
    r = [[s[a] * e[a][i] - c[a] * root(T[a]) * f[a][i] for i in axes] for a in spins]
    o = values[2] * 2 * root(w) if checker.cold else root(p * phi / w)
    alpha = 1 / root(1 + o * o)
    m = [w + p * x * x for x in psi]
    n = [[o * alpha * L[a][i] * psi[i] - alpha * root(p) * b[a][i] for i in axes] for a in spins]

    def t(a: int, i: int) -> Any:
        first = alpha * s[a] * root(p / m[a]) * L[a][i] * (psi[a] * psi[i] - e[a][i])
        return first + o * alpha * root(m[a] * T[a]) / psi[a] * f[a][i]

    def V(a: int, i: int, a1: int, j: int) -> Any:
        S = sum(x[i] * x[j] for x in r) + sum(x[i] * y[j] for x in b for y in b) / Fraction(q)
        S += sum((x.pi + x.u / q) * f[k][i] * f[k][j] for k, x in enumerate(cell)) - psi[i] * psi[j]
        return L[a][i] * S * L[a1][j] + n[a][i] * n[a1][j]

    def assert_encloses(form: Affine, exact: Fraction) -> None:
        low, high = at(form, point)
        near = Fraction(1, 1 << 150)  # for the roots above
        assert low - near <= exact <= high + near < low + Fraction(1, 10**6)

    for row, (a, i) in enumerate(product(spins, axes)):
        for form, (a1, j) in zip(X[row], product(spins, axes), strict=False):
            exact = lam * ((a, i) == (a1, j)) - V(a, i, a1, j) / q
            if a == a1 < pins:
                ff, tt = p * f[a][i] * f[a][j], t(a, i) * t(a, j)
                exact -= (cell[a].pi + cell[a].u / q) * ff + tt
                Y_exact = lam * (i == j) - V(a, i, a, j) - (cell[a].u + cell[a].pi) * ff - tt
                assert_encloses(Y[a][i][j], Y_exact)
                assert_encloses(t_forms[a][i], t(a, i))
            assert_encloses(form, exact)
    vacuum = [(w + p * phi) / m[a] * ONE for a in range(pins)]
    assert any(all(x.c2[0] <= y <= x.c2[1] for x, y in zip(z, vacuum, strict=True)) for z in targets)
