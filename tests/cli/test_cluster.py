"""A real Dask scheduler and workers, on loopback."""

import socket
import subprocess
import sys
from contextlib import ExitStack

import pytest

import fsclf
from fsclf.runtime.progress import watcher
from made_up import planted

distributed = pytest.importorskip("distributed")


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return f"tcp://127.0.0.1:{server.getsockname()[1]}"


@pytest.fixture
def cluster(tmp_path):
    address = free_address()
    lines = [f"scheduler --host {address} --no-dashboard --dashboard-address 127.0.0.1:0"]
    lines += [
        f"worker {address} --nthreads 1 --no-nanny --no-dashboard --host 127.0.0.1 --dashboard-address 127.0.0.1:0"
    ] * 2
    with ExitStack() as stack:
        processes = []
        for line in lines:
            command = [sys.executable, "-m", "dask", *line.split()]
            processes.append(stack.enter_context(subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL)))
            stack.callback(processes[-1].kill)
        with distributed.Client(address, timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
            yield address, processes[1], client


def test_a_cluster_gives_the_local_result_though_a_worker_is_killed(cli, cluster):
    address, worker, client = cluster
    frame = planted(strength=1)
    commands = "train bo-xgboost:trials=3", "crossval nb --permutations 3", "train lasso", "train tsp", "select stable"
    for arguments in map(str.split, commands):
        text = frame.to_csv(index=False)
        with distributed.get_task_stream(client) as tasks:
            assert cli(*arguments, "--scheduler", address, stdin=text) == cli(*arguments, stdin=text)
        assert len(tasks.data) >= 5

    def kill_half_way(items, description, total):
        for number, item in enumerate(items):
            if number == total // 2:
                worker.kill()
            yield item

    with fsclf.workers(1):
        local = fsclf.crossval("fcbf+rf", frame, repeats=4).to_frame()
    watcher.set(kill_half_way)
    try:
        with fsclf.workers(scheduler=address):
            assert fsclf.crossval("fcbf+rf", frame, repeats=4).to_frame().equals(local)
    finally:
        watcher.set(None)
    assert len(client.nthreads()) == 1


def test_an_unreachable_scheduler_is_a_clear_error(cli, monkeypatch):
    monkeypatch.setattr("fsclf.runtime.parallel.CONNECT_SECONDS", 0.3)
    done = cli("crossval", "nb", "--scheduler", free_address(), stdin=planted().to_csv(index=False))
    assert done.status == 2
    assert "no Dask scheduler answers" in done.err
