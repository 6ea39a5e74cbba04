import json

import pytest

from holdsup.errors import InputError
from holdsup.io.draws import read_outputs

NUTS, FIXED = "lp__,stepsize__,divergent__", "lp__,accept_stat__"


def stan_file(folder, settings, leading, sampler=NUTS):
    """Four draws with mean 0.5, after `leading` divergent rows of 100."""
    header = "".join(f"# {setting}\n" for setting in ["stan_version_major=2", *settings.split()])
    width = sampler.count(",") + 1
    rows = ["1," * width + "100"] * leading + ["0," * width + value for value in "0101"]
    path = folder / "chain.csv"
    path.write_text(f"{header}{sampler},mu\n" + "\n".join(rows) + "\n#  Elapsed Time: 1\n")
    return path


@pytest.mark.parametrize(
    ("settings", "leading", "sampler"),
    [
        ("iter=9 warmup=5 save_warmup=1 thin=1 sampler_t=NUTS(diag_e)", 5, NUTS),
        ("iter=13 warmup=5 save_warmup=1 thin=2 sampler_t=HMC", 3, NUTS),
        ("iter=9 warmup=5 save_warmup=0 thin=1 sampler_t=NUTS(diag_e)", 0, NUTS),
        ("iter=6 warmup=2 save_warmup=1 thin=1 sampler_t=Fixed_param", 0, FIXED),
        ("iter=10000 output_samples=4 algorithm=meanfield", 1, "lp__"),
        ("iter=10000 output_samples=4 algorithm=fullrank", 1, "lp__"),
        ("method=sample num_samples=4 num_warmup=5 save_warmup=true algorithm=hmc", 5, NUTS),
        ("method=sample num_samples=9 num_warmup=5 save_warmup=1 algorithm=hmc", 5, NUTS),
        ("method=sample num_samples=4 num_warmup=5 save_warmup=false algorithm=hmc", 0, NUTS),
        ("method=sample num_samples=4 num_warmup=2 save_warmup=1 algorithm=fixed_param", 0, FIXED),
        ("method=sample num_samples=4 num_warmup=2 save_warmup=1 algorithm=hmc", 0, FIXED),
        ("method=variational algorithm=meanfield", 1, "lp__"),
        ("method=pathfinder", 0, "lp__"),
    ],
)
def test_only_draws_are_summarized(run_summarize, tmp_path, settings, leading, sampler):
    text = run_summarize(
        stan_file(tmp_path, settings, leading, sampler), "--summary", "mean", "--json", "-"
    )
    (table,) = json.loads(text)["tables"]
    assert table["rows"] == [[0.5]]
    assert table["diagnostics"]["chain_length"] == 4
    assert table["diagnostics"]["divergences"] == (0 if sampler == NUTS else None)
    assert str(tmp_path) not in text


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("iter=2000 save_iterations=1 algorithm=LBFGS", "gives no draws"),
        ("iter=2000 algorithm=Newton", "gives no draws"),
        ("method=optimize algorithm=lbfgs", "gives no draws"),
        ("warmup=2 save_warmup=1 thin=0", "cannot tell the warm-up"),
    ],
)
def test_files_without_usable_draws_are_refused(tmp_path, settings, message):
    with pytest.raises(InputError, match=message):
        read_outputs(stan_file(tmp_path, settings, 0))


def test_a_run_that_stopped_in_warm_up_has_no_draws(run_summarize, tmp_path):
    with pytest.raises(InputError, match="has no draws"):
        run_summarize(stan_file(tmp_path, "warmup=50 save_warmup=1", 3))


def test_an_approximation_is_named_as_one(run_summarize, tmp_path):
    assert "approximates the posterior" in run_summarize(
        stan_file(tmp_path, "algorithm=meanfield", 1)
    )


@pytest.mark.parametrize("ending", [b"\r\n", b"\r"])
def test_warm_up_is_found_under_any_line_ending(run_summarize, tmp_path, ending):
    path = stan_file(tmp_path, "iter=9 warmup=5 save_warmup=1 thin=1", 5)
    path.write_bytes(path.read_bytes().replace(b"\n", ending))
    (table,) = json.loads(run_summarize(path, "--summary", "mean", "--json", "-"))["tables"]
    assert table["rows"] == [[0.5]]
