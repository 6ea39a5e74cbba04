import os
import shutil
import subprocess
import sys

import pytest

from holdsup.metrics import loops
from holdsup.shift import em

resource = pytest.importorskip("resource")

KERNEL = """
from holdsup.compiling import compiled

@compiled
def kernel(x):
    return x * {factor}

print(kernel(7), len(kernel.stats.cache_hits))
"""
COMPILED, LOADED = "42 0", "42 1"


@pytest.fixture
def run(tmp_path):
    def run(factor=6, most_bytes=None):
        def fill_the_disk():
            if most_bytes is not None:
                resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes))

        script, source = tmp_path / "script.py", KERNEL.format(factor=factor)
        if not script.exists() or script.read_text() != source:
            script.write_text(source)
        done = subprocess.run(
            [sys.executable, "-B", script],
            env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")},
            preexec_fn=fill_the_disk,
            capture_output=True,
            text=True,
        )
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout.strip()

    return run


@pytest.mark.parametrize(
    ("suffix", "damage"),
    [
        ("nbi", lambda data: b"garbage"),
        ("nbc", lambda data: data[: len(data) // 2]),
        ("nbc", lambda data: data[:300] + bytes(500) + data[800:]),
    ],
    ids=["garbled index", "truncated code", "garbled code that still unpickles"],
)
def test_a_damaged_cache_heals(run, tmp_path, suffix, damage):
    run()
    (path,) = tmp_path.rglob(f"*.{suffix}")
    path.write_bytes(damage(path.read_bytes()))
    assert [run(), run()] == [COMPILED, LOADED]


def test_a_full_disk_does_no_harm_then_or_later(run):
    assert run(factor=10) == "70 0"
    assert run(most_bytes=0) == COMPILED
    # The new index fits, and the new code does not, so the index points at the old code.
    assert run(most_bytes=3000) == COMPILED
    assert [run(), run()] == [COMPILED, LOADED]


@pytest.mark.parametrize(
    ("module", "name", "arguments"),
    [
        (loops, "_gather", "np.ones((1, 64), 'u1'), np.zeros(1, 'i4'), np.zeros((1, 64), 'u1')"),
        (em, "_climb", "np.eye(2), np.full(2, 0.5), 1e-7, 1"),
    ],
    ids=["bootstrap", "quantifiers"],
)
def test_compiled_code_is_cached_elsewhere_or_not_at_all_if_the_package_is_read_only(
    module, name, arguments, tmp_path
):
    shutil.copy(module.__file__, tmp_path / "loops.py")
    (tmp_path / "__pycache__").write_text("A file in the way stops any user, root too.")
    script = (
        f"import numpy as np; from loops import {name} as loop\n"
        f"loop({arguments}); print(len(loop.stats.cache_hits))"
    )

    def hits(home):
        env = {k: v for k, v in os.environ.items() if k != "NUMBA_CACHE_DIR"}
        env |= {"HOME": str(home), "XDG_CACHE_HOME": str(home)}
        command = [sys.executable, "-B", "-c", script]
        return int(subprocess.check_output(command, cwd=tmp_path, env=env))

    assert [hits(tmp_path / "home"), hits(tmp_path / "home")] == [0, 1]
    assert hits(tmp_path / "__pycache__" / "nowhere") == 0
