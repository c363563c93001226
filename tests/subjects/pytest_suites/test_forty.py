import pytest

from device import library


@pytest.mark.parametrize("number", range(1, 41))
def test_case(number):
    assert library.numbered_case(number)  # the launching line
