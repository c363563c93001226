"""Shaking memory, streams and warps, and the reduction of a failure to one disturbance."""
import re
import shutil
import subprocess

import pytest

from support import found, line_of, outcomes


def at(marker, kind):
    return f"shaken_{kind}.cu:{line_of(f'shaken_{kind}.cu', 'line of ' + marker)}"


def failures_in_four_seeds(shaken, cases, shake, first_seed=0):
    runs = [
        outcomes(shaken.run(cases, code=None, SHAKE=shake, SEED=seed, REPLAYS=0))
        for seed in range(first_seed, first_seed + 4)
    ]
    assert all(run.keys() == runs[0].keys() for run in runs)
    counts = {name: sum(run[name] != "OK" for run in runs) for name in runs[0]}
    print(counts)
    return counts


@pytest.mark.alone
@pytest.mark.parametrize("kind, bugs", [("memory", 5), ("streams", 8), ("warps", 5)])
def test_four_seeds_fail_every_bug_and_no_twin(shaken, kind, bugs):
    cases = f"{kind.title()}*"
    shaken.run(f"{cases}-Memory*.Bug")  # What unwritten memory holds depends on earlier cases.
    for shake in (kind, "all"):
        counts = failures_in_four_seeds(shaken, cases, shake, first_seed=7)
        assert len(counts) == 2 * bugs
        assert all((count > 0) == name.endswith("Bug") for name, count in counts.items())


def test_correct_code_passes(shaken):
    shaken.run("Correct.*")
    counts = failures_in_four_seeds(shaken, "Correct.*", "all")
    assert len(counts) == 10 and not any(counts.values())
    shaken.profile("Correct.*", SHAKE="bounds,memory,streams")
    notes = shaken.attempt("Correct.AllocatesAndFreesDuringACapture")["capture"]["notes"]
    assert any(note.startswith("1 allocation could not be guarded") for note in notes)


@pytest.mark.parametrize("program", ["wrong_results", "wrong_results_cublas"])
def test_thrust_cub_and_cublas_pass(gpu, program):
    gpu.program = gpu.subject(program)
    gpu.env["CUDA_MODULE_LOADING"] = "LAZY"
    counts = failures_in_four_seeds(gpu, "*.Good-ManyLaunches.*", "all")
    assert counts and not any(counts.values())


OPERATORS = """
import torch
for dtype in (torch.float32, torch.float16):
    a, b = torch.rand(333, 129), torch.rand(129, 77)
    image, weights = torch.rand(2, 3, 17, 19), torch.rand(5, 3, 3, 3)
    for operator, *inputs in [
        (torch.matmul, a, b),
        (torch.conv2d, image, weights),
        (lambda x: x.sort().values, a),
        (lambda x: x.cumsum(1), a),
        (lambda x: x.softmax(0), a),
        (lambda x: x.topk(5).values, a),
        (lambda x: torch.layer_norm(x, [129]), a),
        (lambda x: torch.nn.functional.scaled_dot_product_attention(x, x, x), image),
    ]:
        got = operator(*(each.to("cuda", dtype) for each in inputs)).float().cpu()
        assert torch.allclose(got, operator(*inputs), rtol=0.02, atol=0.02)
print("reserved", torch.cuda.memory_reserved(), "unwritten", torch.empty(1, device="cuda").item())
"""


@pytest.mark.long
def test_pytorch_is_shaken_without_being_attached(gpu):
    python = shutil.which("python3")
    if subprocess.run([python, "-c", "import torch"], capture_output=True, check=False).returncode:
        pytest.skip("PyTorch is not installed")
    command = [gpu.tool, "run", "--", python, "-c", OPERATORS]
    options = {"SHAKE": "all", "REPLAYS": 0, "env": {"CUDA_MODULE_LOADING": "LAZY"}}
    for process in [gpu.start(command, SEED=seed, **options) for seed in range(4)]:
        output = process.communicate(timeout=150)[0]
        assert process.returncode == 0 and "reserved 0 unwritten nan" in output, output


CONSUMER = f"launch 3, consume, at {at('hand_over', 'streams')}"
EXPLAINED = {
    "StreamsKernel": (
        "race",
        f"if launch 2, produce, at {at('StreamsKernel', 'streams')} is overtaken by {CONSUMER}",
    ),
    "StreamsLegacyUpload": (
        "race",
        f"copy of 4096 bytes at {at('StreamsLegacyUpload', 'streams')} is overtaken by launch 2",
    ),
    "StreamsHostReads": (
        "race",
        f"{at('StreamsHostReads', 'streams')} is overtaken by the host code after it",
    ),
    "MemoryShared": (
        "uninitialized-read",
        f"launch 2, sum_in_shared, at {at('MemoryShared', 'memory')}",
    ),
    "MemoryNew": ("uninitialized-read", f"3145728 bytes allocated at {at('MemoryNew', 'memory')}"),
    "MemoryFreed": ("use-after-free", f"the 64 bytes freed at {at('MemoryFreed', 'memory')}"),
}
RACES = {
    "WarpsFirstWrites": ("launch 1", "pass_in_shared", "shared", "(0,0,0)", "(32,0,0)"),
    "WarpsBetweenBlocks": ("launch 1", "pass_between_blocks", "global", "(1,0,0)", "(0,0,0)"),
    "WarpsLostUpdate": ("launch 2", "count_blocks", "global", None, "(0,0,0)"),
}


def explain(shaken, suite, shake):
    for seed in range(4):
        output = shaken.run(f"{suite}.Bug", code=None, SHAKE=shake, SEED=seed)
        if "FAILED" in output:
            return output, shaken.attempt(f"{suite}.Bug")
    return pytest.fail("no seed failed it")


@pytest.mark.alone
@pytest.mark.parametrize("suite", EXPLAINED)
def test_a_failure_is_reduced_to_one_disturbance(shaken, suite):
    rule, text = EXPLAINED[suite]
    output, attempt = explain(shaken, suite, "on")
    (finding,) = found(attempt, rule)
    assert text in finding["message"] and finding["message"] in output and finding["confirmed"]


@pytest.mark.one_queue
@pytest.mark.parametrize("suite", RACES)
def test_a_race_in_a_kernel_gets_its_two_lines(shaken, suite):
    launch, kernel, memory, block, thread = RACES[suite]
    (finding,) = found(explain(shaken, suite, "all")[1], "race")
    read, write = (at(f"{kernel}'s {access}", "warps") for access in ("read", "write"))
    assert finding["message"] == (
        f"in {launch}, {kernel}, the read at {read} "
        f"races with the write at {write} in {memory} memory"
    )
    assert finding["thread"] == thread and block in (None, finding["block"])
    assert "these two never came in that order" in " ".join(finding["details"])


@pytest.mark.one_queue
def test_a_failure_that_needs_no_shaking_is_not_blamed_on_it(shaken):
    output = shaken.profile("Unrelated.Fails", code=1, SHAKE="all")
    assert "the case fails without shaking too" in output
    attempt = shaken.attempt("Unrelated.Fails")
    assert attempt["findings"] == [] and attempt["totals"]["launches"] == 1
    assert re.match("CUPTI cannot run beside GPUHARNESS_SHAKE=warps", attempt["capture"]["reason"])


@pytest.mark.alone
def test_triage_of_an_explained_race_gives_that_race(shaken):
    _, attempt = explain(shaken, "WarpsFirstWrites", "warps")
    (race,) = found(attempt, "race")
    output = shaken.call([shaken.tool, "triage", attempt.folder])
    assert "found earlier" in output and race["message"] in output and "not recur" not in output
