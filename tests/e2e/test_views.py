"""The NaN search sees into structs and views, and a debugger's stop prints their members."""
import re

import pytest


def use(machine, debug_level=2):
    machine.program = machine.subject(
        f"{'gpu' if machine.real else 'standin'}_views_g{debug_level}"
    )


def triage(machine, suite, code=0):
    """Gives the output and the first-nan findings for the planted bug, whose twin must pass."""
    machine.profile(f"{suite}.*", code=1, REPLAYS=0)
    for twin in machine.attempts(f"{suite}.Good"):
        assert twin["status"] == "passed" and "first-nan" not in str(twin["findings"])
    output = machine.call([machine.tool, "triage", f"{suite}.Bug"], code=code)
    findings = machine.attempt(f"{suite}.Bug")["findings"]
    return output, [finding for finding in findings if finding["rule"] == "first-nan"]


@pytest.mark.one_queue
@pytest.mark.parametrize(
    "suite, launch, element, place",
    [
        ("NanInView", 2, 11, "element 7 of argument 1 (double* view.data, 224 bytes)"),
        ("NanInRows", 1, 21, "element 5 of argument 1 (float* rows.data[2].data, 64 bytes)"),
        ("NanInMember", 2, 9, "member position[1] of element 9 of argument 1 (Particle* particles"),
    ],
    ids=["view", "rows", "member"],
)
def test_nan_behind_a_struct(machine, suite, launch, element, place):
    use(machine)
    output, (finding,) = triage(machine, suite)
    assert (finding["launch"], finding["element"]) == (launch, element)
    assert f"wrote a NaN to {place}" in finding["message"]
    assert "element type is unknown" not in output


@pytest.mark.one_queue
@pytest.mark.parametrize(
    "suite, debug_level, place",
    [
        ("NanInSpan", 2, r"member y of element 11 of argument 1 \(__half2\* pairs\.\w+,"),
        ("NanInSpan", 0, r"member y of element 11 of argument 1 \(__half2\* pairs,"),
        ("NanInLambda", 2, r"element 13 of argument 1 \(float\* body\.f1,"),
    ],
    ids=["span", "span_by_signature", "lambda"],
)
def test_nan_behind_a_cuda_type(gpu, suite, debug_level, place):
    use(gpu, debug_level)
    _, (finding,) = triage(gpu, suite)
    assert re.search(f"wrote a NaN to {place}", finding["message"])


@pytest.mark.one_queue
def test_nan_of_an_unknown_type_is_not_stated_as_fact(machine):
    use(machine, debug_level=0)
    output, (finding,) = triage(machine, "NanInView")
    assert finding["launch"] == 2 and "element" not in finding
    assert re.search("byte 60 of argument 1 .* a NaN if that buffer holds", finding["message"])
    assert "nvcc -g" in output


@pytest.mark.one_queue
def test_a_later_launch_shows_the_type(gpu):
    use(gpu, debug_level=0)
    _, (finding,) = triage(gpu, "NanThenScaled")
    assert (finding["launch"], finding["element"]) == (1, 7)
    assert "a NaN that launch 2 was given as element 7 of argument 1 (float*" in finding["message"]


@pytest.mark.one_queue
def test_infinity_on_purpose_is_passed_over(machine):
    use(machine)
    output, findings = triage(machine, "MeantInfinity", code=None)
    assert findings == [] and "wrote an infinity" not in output


@pytest.mark.one_queue
def test_nan_names_the_infinity_before_it(machine):
    use(machine)
    _, (finding,) = triage(machine, "OverflowToNan")
    assert (finding["launch"], finding["element"]) == (6, 5)
    assert "element 5 of argument 1 (float* in, 128 bytes) held an infinity" in finding["message"]
    assert re.search("launch 5 was the last .* go back to launch 4", finding["message"])


@pytest.mark.one_queue
def test_rejected_infinity_is_followed_to_the_overflow(machine):
    use(machine)
    _, (finding,) = triage(machine, "Overflow")
    assert (finding["launch"], finding["element"]) == (4, 5)
    assert "wrote an infinity to element 5" in finding["message"]


@pytest.mark.one_queue
@pytest.mark.parametrize("suite, is_related", [("Poisoned", False), ("PassedOn", True)])
def test_first_nan_is_in_doubt_unless_it_leads_to_the_traced_value(standin, suite, is_related):
    use(standin)
    _, (finding,) = triage(standin, suite)
    assert finding["launch"] == 1 and finding.get("confirmed", True) == is_related
    assert ("may be unrelated" in finding["message"]) != is_related
    assert ("stops in it" in finding["message"]) == is_related


def test_many_launches(gpu):
    use(gpu)
    _, (finding,) = triage(gpu, "ManyLaunches")
    assert finding["launch"] == 24_000


@pytest.mark.debugger
@pytest.mark.parametrize("debug_level", [2, 0])
def test_stop_prints_the_arguments(machine, debug_level):
    use(machine, debug_level)
    machine.profile("Arguments.*")
    script = machine.script("frame\n")
    output = machine.call(
        [machine.tool, "debug", "Arguments.OfEachKind", "--launch", "1", "--script", script]
    )
    has_names = debug_level > 0 or machine.real
    assert ("out" if has_names else "(float*)") + " = allocation 1 (128 bytes) + 16 at 0x" in output
    assert "argument 3 (void*) = null" in output and "CUDA_ERROR" not in output
    options = "options = {rounding = down, is_checked = true, shift = -3, weights = {0.5, 2}}"
    assert (options in output) == (debug_level > 0)
    assert ("from nvcc -g" in output) == (debug_level == 0)
