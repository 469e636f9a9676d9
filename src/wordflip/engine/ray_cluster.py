"""The Ray cluster that workers run on: a private one on loopback, or the one that is named."""

import logging
import math
import os
import socket
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any
from unittest.mock import patch
from urllib.parse import urlsplit

from wordflip.errors import InputError
from wordflip.pretrained import first_line

_QUIET = {"log_to_driver": False, "logging_level": logging.ERROR}
_LOCAL_ENVIRONMENT = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_enable_worker_prestart": "0",
    "RAY_prestart_worker_first_driver": "0",
}
_THREAD_LIMITS = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS")
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_CONNECT_SECONDS = 10
_SMALLEST_STORE = 100 * 2**20


@contextmanager
def connected(ray: Any, address: str | None, shipped_bytes: int = 0) -> Iterator[None]:
    """Be on a cluster, and leave things as they were found."""
    if ray.is_initialized():
        if address is None:
            raise InputError("Ray is running in this process already; give ray_address='auto'.")
        yield
        return
    try:
        if address is None:
            _start_local(ray, _SMALLEST_STORE + 2 * shipped_bytes)
        else:
            _join(ray, address)
        yield
    finally:
        ray.shutdown()


def resources_each(nodes: Sequence[dict[str, float]], workers: int, gpu: bool) -> dict[str, Any]:
    """Ray's options for one worker: an even share of a node's cores, and at most one GPU."""
    gpu = gpu and any(node.get("GPU") for node in nodes)
    usable = [node for node in nodes if node.get("GPU" if gpu else "CPU")] or [{"CPU": workers}]
    per_node = math.ceil(workers / len(usable))
    cores = _share(min(node.get("CPU", 0) for node in usable), per_node)
    gpus = min(_share(min(node["GPU"] for node in usable), per_node), 1) if gpu else 0
    threads = max(int(cores), 1)
    limits = {
        name: str(min(threads, _whole(os.getenv(name)) or threads)) for name in _THREAD_LIMITS
    }
    return {"num_cpus": cores, "num_gpus": gpus, "runtime_env": {"env_vars": limits}}


def _share(units: float, users: int) -> float:
    """Whole units, or a fraction of one. Ray counts to four decimal places."""
    if not 0 < units < users:
        return units // users
    return math.floor(10_000 / math.ceil(users / units)) / 10_000


def _whole(value: str | None) -> int:
    return int(value) if value and value.isdecimal() else 0


@contextmanager
def _loopback_only() -> Iterator[None]:
    """Else Ray finds its address by a socket towards a public host, and listens on all of them."""
    with (
        # Despite its name, this holds on every system. The processes that Ray starts read it.
        patch.dict(os.environ, RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0"),
        patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),
    ):
        yield


def _start_local(ray: Any, store_bytes: int) -> None:
    with (
        _loopback_only(),
        patch.dict(os.environ, _LOCAL_ENVIRONMENT),
        # With dashboard and usage reports both off, Ray still starts their server, which then
        # asks the cloud providers' metadata addresses where it is running.
        patch("ray._private.node.Node.start_api_server"),
    ):
        ray.init("local", include_dashboard=False, object_store_memory=store_bytes, **_QUIET)


def _join(ray: Any, address: str) -> None:
    if address.strip() in ("", "local"):  # Ray would start one that is open to the network.
        raise InputError("For a cluster on this machine, give --workers without --ray-address.")
    try:
        head = urlsplit(address if "://" in address else f"//{address}")
        if head.port:  # Ray itself would keep trying for minutes.
            socket.create_connection((head.hostname, head.port), _CONNECT_SECONDS).close()
        with _loopback_only() if head.hostname in _LOOPBACK else nullcontext():
            ray.init(address, **_QUIET)
    except Exception as error:
        raise InputError(f"Cannot join Ray at {address}: {first_line(error)}") from error
