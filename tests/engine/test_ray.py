"""Workers on real Ray clusters, all bound to loopback."""

import ipaddress
import os
import signal
import socket
import threading

import psutil
import pytest
from commands import Project, finish, wait_for
from loopback import serve
from toys import attack_given, many_problems

import wordflip
from wordflip import InputError
from wordflip.engine.ray_cluster import connected, resources_each
from wordflip.engine.ray_workers import share_limits
from wordflip.engine.settings import Settings

ray = pytest.importorskip("ray")

ON_CLUSTER = {"workers": 2, "ray_address": "auto"}


@pytest.fixture(scope="module")
def cluster():
    """The address of a running cluster."""
    with connected(ray, None):
        yield ray.get_runtime_context().gcs_address


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("alone"), rows=60)
    assert project.run() == (0, "")
    return project


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path, rows=60)


def all_ended(processes):
    def is_running(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return not any(map(is_running, processes))


def test_own_cluster_is_private_outlives_a_worker_and_ends(project, alone, cluster, monkeypatch):
    monkeypatch.setenv("RAY_ADDRESS", cluster)  # Not an address that was given.
    process = project.start("--workers", 2, hangs_on="trap r3")
    worker = psutil.Process(project.wait_until_hanging(process))
    family = [driver := psutil.Process(process.pid), *driver.children(recursive=True)]
    assert worker in family[1:]
    sockets = [each for member in family for each in member.net_connections()]
    hosts = {end.ip for each in sockets for end in (each.laddr, each.raddr) if end}
    assert hosts
    assert all(ipaddress.ip_address(host.removeprefix("::ffff:")).is_loopback for host in hosts)
    assert not any("dashboard.py" in part for member in family for part in member.cmdline())

    # The other worker goes on, and its records are written while this one hangs.
    wait_for(lambda: len(project.records()) >= 45)
    assert 3 not in {record["row"] for record in project.records()}
    worker.kill()
    assert finish(process)[0] == 0
    assert project.results() == alone.results()
    wait_for(lambda: all_ended(family))


def test_ctrl_c_stops_the_cluster_and_one_process_continues(project, alone):
    process = project.start("--workers", 2, hangs_on="trap r40")
    project.wait_until_hanging(process)
    family = psutil.Process(process.pid).children(recursive=True)
    os.killpg(process.pid, signal.SIGINT)
    code, errors = finish(process)
    assert code == 130 and "the same command continues" in errors
    wait_for(lambda: all_ended(family))
    rows = [record["row"] for record in project.records()]
    assert 0 < len(rows) == len(set(rows)) < 60
    assert project.run() == (0, "")
    assert project.results() == alone.results()


def test_a_named_cluster_is_joined_and_a_bad_answer_there_is_exit_2(project, cluster):
    # Workers of a running cluster have neither this command's environment nor its folder.
    with (project.folder / "model.py").open("a") as model:
        model.write('os.environ["TOY_BABBLES_ON"] = "trap r30"\n')
    code, errors = project.run("--ray-address", cluster)
    assert code == 2 and "returned NaN" in errors
    assert len({process for process, _ in project.take_calls()}) == 2
    assert 0 < len(project.records()) < 60
    assert ray.nodes()[0]["Alive"]


def test_an_address_where_nothing_listens_is_exit_2(project):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        code, errors = project.run("--ray-address", f"127.0.0.1:{unheard.getsockname()[1]}")
    assert code == 2 and "Cannot join Ray" in errors
    assert not project.files()


def test_a_row_that_kills_its_workers_is_the_only_error(cluster):
    rows, model = many_problems(6)
    rows[2]["substitutes"] = {0: ["poison"]}

    def predict(texts):
        if any("poison" in text for text in texts):
            os.kill(os.getpid(), signal.SIGKILL)
        return model(texts)

    results = attack_given(predict, rows, search="beam", ray_address="auto").results
    assert (results[2].outcome, results[2].original) == ("error", rows[2]["text"])
    del results[2], rows[2]
    expected = attack_given(model, rows, search="beam").results
    assert [each.adversarial for each in results] == [each.adversarial for each in expected]
    assert "error" not in {each.outcome for each in results}


def test_workers_read_answers_as_the_first_ones_settled(cluster):
    """The edited texts' logits look like probabilities; only the originals show what they are."""

    def predict(texts):
        return [[0.75, 0.25] if "poor" in text else [-2.0, len(text) / 9] for text in texts]

    rows = [
        {"text": "good" + " so" * n, "label": 1, "substitutes": {0: ["poor"]}} for n in range(9)
    ]
    shared = attack_given(predict, rows, **ON_CLUSTER)
    assert shared.results == attack_given(predict, rows).results
    assert shared.results[8].adversarial_scores["0"] == pytest.approx(0.6225, abs=1e-4)


def test_limits_on_a_server_hold_for_the_whole_run(cluster, tmp_path):
    rows, model = many_problems(200)
    slots, crowded = threading.Semaphore(3), []

    def answer(body):
        if not slots.acquire(blocking=False):
            crowded.append(body)
            return model([body["text"]])[0]
        threading.Event().wait(0.01)
        slots.release()
        return model([body["text"]])[0]

    limits = {"concurrency": 3, "rate_limit": 61, "max_queries": 240, "budget": 8}
    with serve(answer) as server, pytest.raises(InputError, match="--max-queries 240"):
        attack_given(server.url, rows, api="simple", out=tmp_path, **limits, **ON_CLUSTER)
    assert 200 < len(server.requests) <= 240
    assert server.busiest_second() <= 61
    assert not crowded
    assert wordflip.Run.open(tmp_path).summary.attacked >= 15


def test_what_cannot_work_is_refused_before_any_query(cluster):
    rows, model = many_problems(4)
    with pytest.raises(InputError, match="CUDA_VISIBLE_DEVICES"):
        attack_given(model, rows, device="cuda:1", workers=2)
    model.lock = threading.Lock()
    with pytest.raises(InputError, match=r"cannot be sent to workers .*file\.py:name"):
        attack_given(model, rows, workers=2)
    assert not model.asked
    del model.lock
    with pytest.raises(InputError, match="running in this process already"):
        attack_given(model, rows, workers=2)


@pytest.mark.parametrize(
    ("options", "shares"),
    [
        ({"rate_limit": 7.9}, [(10, 2), (11, 2), (11, 3)]),
        ({"rate_limit": 2}, [(16, 1), (16, 1)]),
        ({"concurrency": 2}, [(1, None), (1, None)]),
        ({"rate_limit": 0.5}, [(None, None)]),
        ({"max_queries": 150, "budget": 100}, [(None, None)]),
    ],
)
def test_limits_are_split_in_whole_shares(options, shares):
    settings = Settings.resolve({"workers": 3, **options})
    paces = [each.pace for each in share_limits(settings, rows=99, sent=0, is_remote=True)]
    assert [(pace.get("concurrency"), pace.get("rate_limit")) for pace in paces] == shares


@pytest.mark.parametrize(
    ("nodes", "workers", "gpu", "expected"),
    [
        ([{"CPU": 16}], 3, True, (5, 0, "5")),
        ([{"CPU": 2}], 5, True, (0.3333, 0, "1")),
        ([{"CPU": 16, "GPU": 4}], 2, True, (8, 1, "8")),
        ([{"CPU": 16, "GPU": 2}], 3, True, (5, 0.5, "5")),
        ([{"CPU": 16, "GPU": 2}], 2, False, (8, 0, "8")),
        ([{"CPU": 2}, {"CPU": 8, "GPU": 2}, {"CPU": 8, "GPU": 2}], 4, True, (4, 1, "4")),
    ],
)
def test_cores_and_gpus_are_divided(nodes, workers, gpu, expected, monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    each = resources_each(nodes, workers, gpu)
    threads = each["runtime_env"]["env_vars"]["OMP_NUM_THREADS"]
    assert (each["num_cpus"], each["num_gpus"], threads) == expected
