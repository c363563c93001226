"""The matchers for device arrays, with the harness off and on."""
import pytest

from support import line_of, verdicts


@pytest.fixture
def arrays(machine):
    machine.program = machine.subject(f"{'gpu' if machine.real else 'standin'}_device_arrays")
    return machine


@pytest.mark.parametrize("profile", [None, "on"])
def test_matching_arrays_pass(arrays, profile):
    output = arrays.run("Right.*", PROFILE=profile)
    assert [verdict for verdict, _ in verdicts(output)] == ["OK"] * (3 if arrays.real else 1)


def test_failures_say_why(arrays):
    output = arrays.run("Wrong.*", code=1)
    assert [verdict for verdict, _ in verdicts(output)] == ["FAILED"] * (5 if arrays.real else 4)
    assert "in which 1 differs:\n" in output
    assert "the first is element 1031, which is 3094 and should be 3093\n" in output
    assert "whose size should be 2" in output
    assert "cannot compare the arrays, because the array is a null pointer" in output
    assert "because a tolerance is negative or NaN" in output
    assert ("its 4 bytes must lie in one live CUDA allocation" in output) == arrays.real


def test_the_first_wrong_element_is_traced_to_its_store(arrays):
    arrays.profile("Wrong.OneElement", code=1)
    findings = arrays.attempt("Wrong.OneElement")["findings"]
    (finding,) = [each for each in findings if each["rule"] == "wrong-value"]
    assert (finding["launch"], finding["element"]) == (2, 1031)
    if arrays.real:
        assert finding["line"] == line_of("device_arrays.cu", "store of multiples")
