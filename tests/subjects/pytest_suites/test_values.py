from device import library


def test_wrong():
    assert library.tripled_element(2048) == 3093


def test_overrun():
    assert library.tripled_element(1984) == 3094
