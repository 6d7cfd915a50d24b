from fractions import Fraction
from pathlib import Path

import pytest
import swtree

SHIPPED = Path(__file__).parents[2] / "fixtures" / "proofs" / "mono-d2-q2.json"


def test_what_is_proved_verifies_here_and_in_the_program(tmp_path, command):
    path = tmp_path / "proof.json"
    found = swtree.prove(arity=2, q=3, beta=(0, 0.5), gap=Fraction(2, 5), out=path)
    assert found and "every β from 0 to 0.5, the gap of SW is at least 2/5" in found.statement
    assert swtree.verify(path).statement == command(f"verify {path}")["statement"] == found.statement


def test_a_false_statement_is_not_proved_and_leaves_no_file(tmp_path):
    found = swtree.prove(arity=2, q=2, beta=1.2, gap=0.38, out=tmp_path / "proof.json")
    assert not found and found.verdict == "rejected" and not list(tmp_path.iterdir())


def test_a_wrong_certificate_is_rejected_and_a_damaged_one_raises(tmp_path):
    path, text = tmp_path / "proof.json", SHIPPED.read_text()
    path.write_text(text.replace("1/3", "2/5"))
    with pytest.raises(AssertionError, match="fails inequality"):
        swtree.verify(path).assert_passed()
    path.write_text(text[:-50])
    with pytest.raises(swtree.InvalidInput, match="not a certificate"):
        swtree.verify(path)
