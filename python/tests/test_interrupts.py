"""Long calls let other threads run, and stop on Ctrl-C. The time limits only turn a hang into a failure."""

import signal
import subprocess
import sys

import pytest

# The signal is sent by a Python thread, which could not run if the call held the interpreter's lock.
SCRIPT = """
import os, signal, threading, swtree
from swtree import Model
signal.signal(signal.SIGINT, signal.default_int_handler)
tall, torus = Model(arity=2, height=22, q=2, beta=1.2), Model(lattice="square:64", ising=True, beta=0.44)
threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
try:
    swtree.{call}
except KeyboardInterrupt:
    print("stopped, then", swtree.mix(Model(tall, height=2)).mixing_time)
"""


@pytest.mark.parametrize(
    "call",
    [
        'gap(Model(tall, height=15, q=3, beta=0.8, boundary="random:1"), width=1.0001, threads=1)',
        'gap(tall, method="estimate", samples=10**9)',
        "solve(Model(tall, height=8, q=1000, field=0.5), threads=1)",
        "mix(tall, threads=1)",
        "sample(torus, steps=10**12, every=10**11)",
        "exact_samples(torus, 10**5)",
        "check(deep=True)",
        "sample(Model(lattice='square:64', q=65536, beta=1, field=0.5), steps=10**4, start='mono')",
        "audit(lambda request: threading.Event().wait())",
    ],
)
def test_a_call_stops_on_ctrl_c(call):
    script = SCRIPT.format(call=call)
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=30)
    assert (ran.stdout, ran.stderr) == ("stopped, then 4\n", "")


def test_the_program_stops_on_ctrl_c(program):
    line = "sample --lattice square:64 --ising --beta 0.2 --steps 1000000000000 --every 100000000000"

    def listening():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen([program, *line.split()], stdout=subprocess.PIPE, preexec_fn=listening) as running:
        running.stdout.readline()
        running.send_signal(signal.SIGINT)
        try:
            assert running.wait(timeout=30) == -signal.SIGINT
        finally:
            running.kill()


def test_the_program_gives_its_exit_status(program):
    ran = subprocess.run([program, "gap", "-d", "2"], capture_output=True, text=True)
    assert ran.returncode == 2 and "--height" in ran.stderr
