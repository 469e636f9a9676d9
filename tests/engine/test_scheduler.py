import pytest

from wordflip.engine.scheduler import Job, Scheduler, Service
from wordflip.errors import InputError


def doubler(batches, fails=lambda batch: False):
    def double(batch):
        batches.append(len(batch))
        if fails(batch):
            raise RuntimeError("no")
        return [2 * item for item in batch]

    return double


def test_small_requests_of_many_tasks_share_batches():
    batches = []
    service = Service(doubler(batches), 32)

    def task(number):
        for _ in range(3):
            (number,) = yield Job(service, [number])
        return number

    assert sorted(Scheduler(lambda: 100).run(map(task, range(64)))) == list(range(0, 512, 8))
    assert batches == [32] * 6


def test_tasks_with_large_requests_finish_one_after_another():
    service = Service(doubler([]), 8)
    started = []

    def task(number):
        started.append(number)
        for _ in range(3):
            yield Job(service, [number] * 20)
        return len(started)

    assert (
        max(n - done for done, n in enumerate(Scheduler(lambda: 100).run(map(task, range(20)))))
        <= 2
    )


def test_only_the_request_with_the_bad_item_fails():
    service = Service(doubler([], lambda batch: 5 in batch), 32)
    first, second, third = service.serve([[1, 2], [4, 5, 6], [7]])
    assert (first, third) == ([2, 4], [14])
    assert isinstance(second, RuntimeError)
    assert service.serve([[1] * 32]) == [[2] * 32]


def test_the_batch_shrinks_to_what_fits_in_memory():
    batches = []
    service = Service(doubler(batches, lambda batch: len(batch) > 8), 64)
    assert service.serve([range(200)]) == [list(range(0, 400, 2))]
    batches.clear()
    service.serve([range(32)])
    assert batches == [8] * 4


def test_bad_input_ends_the_run():
    def refuse(batch):
        raise InputError("NaN")

    with pytest.raises(InputError):
        Service(refuse, 4).serve([[1, 2]])
