import gc
import os
import socket
from contextlib import nullcontext
from functools import partial

import numpy as np
import pandas as pd
import pytest

from holdsup.arrays import plain
from holdsup.errors import InputError
from tests.kinds import compared
from tests.predictions import study


@pytest.fixture(scope="module")
def data():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.random((400, 2)), columns=["a", "b"])
    return frame.assign(y=rng.integers(0, 2, 400), site=np.arange(400) % 2)


@pytest.fixture(params=[2, 1], ids=["one of two", "the only one"])
def cluster(request):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=request.param,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
    ) as running:
        yield running


def test_a_cluster_gives_the_same_numbers_though_a_worker_dies(data, cluster, tmp_path):
    class Arrivals:
        """Leaves a mark in each process that unpacks it."""

        def __reduce__(self):
            def arrive(folder):
                with open(folder / f"arrived-{os.getpid()}", "a") as marks:
                    marks.write("x")
                return Arrivals()

            return arrive, (tmp_path,)

    def squared(y, p, parent, calls, mark):
        calls.append(None)
        if os.getpid() != parent and len(calls) > 900:
            try:
                (tmp_path / "died").touch(exist_ok=False)
            except FileExistsError:
                pass
            else:
                os._exit(1)
        return np.mean((y - p) ** 2)

    def run(**workers):
        own = partial(squared, parent=os.getpid(), calls=[], mark=Arrivals())
        metrics = {"auc": None, "own:lower": own}
        return plain(study(data, metrics, n_draws=512, **workers).evidence)

    assert run(scheduler=cluster.scheduler_address) == run(n_jobs=1)
    assert (tmp_path / "died").exists()
    marks = [path for path in tmp_path.glob("arrived-*") if path.name != f"arrived-{os.getpid()}"]
    assert len(marks) >= 2 and {path.read_text() for path in marks} == {"x"}


def test_a_cluster_without_workers_and_a_bad_address_are_refused(data):
    distributed = pytest.importorskip("distributed")
    with (
        distributed.LocalCluster(
            n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0"
        ) as empty,
        pytest.raises(InputError, match="no workers"),
    ):
        study(data, scheduler=empty.scheduler_address)
    with pytest.raises(InputError, match="No Dask scheduler"):
        study(data, scheduler="nonsense://")


@pytest.fixture
def client():
    distributed = pytest.importorskip("distributed")
    with (
        distributed.LocalCluster(
            n_workers=1,
            processes=False,
            protocol="tcp",
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
        ) as running,
        distributed.Client(running, set_as_default=False) as client,
    ):
        yield client


def test_a_client_gives_the_same_result_and_stays_open(client):
    assert plain(compared("sites", scheduler=client)) == plain(compared("sites"))
    assert client.submit(abs, -1).result() == 1
    client.close()
    with pytest.raises(InputError, match="open"):
        compared("sites", scheduler=client)


def test_a_port_that_is_not_the_schedulers_is_refused(data, client, monkeypatch, capfd):
    monkeypatch.setattr("holdsup.resampling.workers._CONNECT_SECONDS", 0.5)
    dashboard = f"127.0.0.1:{client.cluster.scheduler.http_server.port}"
    with socket.create_server(("127.0.0.1", 0)) as silent:
        mute = f"127.0.0.1:{silent.getsockname()[1]}"
        for address in dashboard, f"http://{dashboard}", mute, *client.nthreads():
            with pytest.raises(InputError, match=r"No Dask scheduler.*8786"):
                study(data, scheduler=address)
    gc.collect()
    assert capfd.readouterr().err == ""


def test_workers_that_stay_dead_are_a_fault_of_the_machine(data, client, monkeypatch):
    def lose(done, total):
        if done <= 64:
            client.cluster.sync(client.cluster.workers[0].close)

    monkeypatch.setattr("holdsup.resampling.workers._RESTART_SECONDS", 0.1)
    monkeypatch.setattr("holdsup.resampling.workers.progress_bar", lambda _: nullcontext(lose))
    with pytest.raises(OSError, match="keep dying"):
        study(data, n_draws=20_000, scheduler=client.scheduler.address)


def test_large_inputs_share_out_the_models_with_the_same_result(data, monkeypatch):
    alone = plain(study(data, n_draws=130, n_jobs=1))
    monkeypatch.setattr("holdsup.resampling.workers._WORTH_THREADS", 0)
    monkeypatch.setattr("holdsup.resampling.workers._COUNT_BYTES", 1)
    heard = []
    bar = nullcontext(lambda *news: heard.append(news))
    monkeypatch.setattr("holdsup.resampling.workers.progress_bar", lambda _: bar)
    assert plain(study(data, n_draws=130, n_jobs=2)) == alone
    assert heard == [(64, 130), (128, 130), (130, 130)]


@pytest.mark.parametrize("kind", ["forecasts", "shift"])
def test_every_kind_that_resamples_runs_on_a_cluster(kind):
    distributed = pytest.importorskip("distributed")
    options = {"independent": True} if kind == "forecasts" else {}
    with (
        distributed.LocalCluster(
            n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        with distributed.get_task_stream(client) as stream:
            there = compared(kind, scheduler=cluster.scheduler_address, **options)
        assert len(stream.data) >= 8
    assert there == compared(kind, n_jobs=1, **options) == compared(kind, n_jobs=2, **options)
