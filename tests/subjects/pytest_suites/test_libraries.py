"""PyTorch, Triton and CuPy, each with a test that passes and one that faults without noticing."""
import cupy
import pytest
import torch
import triton
import triton.language as tl


@triton.jit
def fill(pointer, stride, size: tl.constexpr):
    tl.store(pointer + tl.arange(0, size).to(tl.int64) * stride, 7.0)  # the Triton store


@pytest.fixture
def ones():
    return torch.ones(64, device="cuda")


def test_torch(ones):
    assert (ones + ones).sum().item() == 128


def test_torch_asserts_on_device(ones):
    ones[torch.tensor([99], device="cuda")]  # the bad index


def test_triton(ones):
    fill[(1,)](ones, 1, 64)
    assert ones.sum().item() == 7 * 64


def test_triton_faults(ones):
    fill[(1,)](ones, 1 << 36, 64)


def test_cupy():
    assert int((cupy.arange(10) * 2).sum()) == 90


def test_profiler(ones):
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        (ones * 2).sum().item()
    assert any("kernel" in event.name for event in profile.events())
