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
