import multiprocessing
import os

import pytest

from device import library


@pytest.fixture(scope="module")
def launches_twice():
    library.mark()
    yield
    library.mark()


@pytest.fixture
def broken():
    raise RuntimeError("no such fixture")


@pytest.fixture
def faults():
    library.fault()


def test_with_fixture(launches_twice):
    library.mark()


def test_asserts():
    print("captured text")
    assert 1 + 1 == 3


def test_skips():
    pytest.skip("on purpose")


@pytest.mark.xfail(reason="known")
def test_expected_to_fail():
    assert False


def test_with_broken_fixture(broken):
    pass


@pytest.mark.parametrize("text", ["a b::c", "it's <é>.*"])
def test_named(text):
    library.mark()


def test_with_faulting_fixture(faults):
    pass


@pytest.fixture
def fails_afterwards():
    yield
    raise RuntimeError("in the tear-down")


@pytest.fixture
def faults_afterwards():
    yield
    library.fault()


def test_torn_down_badly(fails_afterwards):
    pass


def test_torn_down_worse(faults_afterwards):
    pass


@pytest.mark.parametrize("process", [os.getpid()])
@pytest.mark.parametrize("faults_too", [False, True])
def test_renamed(process, faults_too):
    if faults_too:
        library.fault()


@pytest.fixture
def child_faults():
    with multiprocessing.get_context("spawn").Pool(1) as workers:
        workers.apply(fault)
        yield


def test_set_up_by_child(child_faults):
    pass


def test_last():
    assert "gpuharness" not in os.environ.get("PYTEST_ADDOPTS", "") + os.environ.get(
        "PYTHONPATH", ""
    )


def mark():
    library.mark()


def fault():
    library.fault()


@pytest.fixture(scope="module")
def pool():
    with multiprocessing.get_context("spawn").Pool(1) as workers:
        yield workers


@pytest.mark.parametrize("launches", [1, 2])
def test_pool(pool, launches):
    for _ in range(launches):
        pool.apply(mark)


def test_pool_faults(pool):
    pool.apply(fault)
