"""Finds and starts libgpuharness, and wraps the functions of <gpuharness/adapter.h>."""
from __future__ import annotations

import ctypes
import itertools
import os
import shutil
import sys
from pathlib import Path
from typing import Any, Iterable, NamedTuple

from . import frames

ADAPTER_VERSION = 4
PASSED, FAILED, SKIPPED = range(3)  # enum gpuharness_status
FAILURE, FAILURE_IN_TEAR_DOWN, SKIP = 1, 2, 3  # The types of a result's parts.

Texts = ctypes.POINTER(ctypes.c_char_p)
_TEXT, _INT = ctypes.c_char_p, ctypes.c_int


class _Adapter(ctypes.Structure):
    _fields_ = [("version", _INT), ("framework", _TEXT), ("unit", _INT), ("defaults", Texts)]


class _Part(ctypes.Structure):
    _fields_ = [("type", _INT), ("file", _TEXT), ("line", _INT), ("message", _TEXT)]


class _Result(ctypes.Structure):
    _fields_ = [
        ("parts", ctypes.POINTER(_Part)),
        ("part_count", _INT),
        ("properties", Texts),
        ("start_ms", ctypes.c_longlong),
        ("elapsed_ms", ctypes.c_longlong),
    ]


class _Verdict(ctypes.Structure):
    _fields_ = [("failure_message", _TEXT), ("properties", Texts)]


class Earlier(NamedTuple):
    """What an earlier process of the run has left of a case."""

    failures: str
    tear_down_failures: str
    skips: str
    properties: dict[str, str]


def encode(text: str) -> bytes:
    return text.encode(errors="backslashreplace").replace(b"\0", b"\\0")


def decode(text: bytes) -> str:
    return text.decode(errors="replace")


def _texts(words: Iterable[str]) -> ctypes.Array[ctypes.c_char_p]:
    encoded = [encode(word) for word in words]
    return (_TEXT * (len(encoded) + 1))(*encoded)


def _until_null(texts: Any) -> list[bytes]:
    return list(itertools.takewhile(lambda text: text is not None, texts))


def _pairs(texts: Iterable[bytes]) -> dict[str, str]:
    words = [decode(word) for word in _until_null(texts)]
    return dict(zip(words[::2], words[1::2]))


class Harness:
    def __init__(self, path: Path) -> None:
        self._c = ctypes.CDLL(str(path))
        self._c.gpuharness_end_case.restype = _Verdict
        self._c.gpuharness_earlier_result.restype = ctypes.POINTER(_Result)
        self._c.gpuharness_worker_launcher.restype = Texts

    def start(self, defaults: Iterable[str]) -> None:
        if layout := frames.layout():
            self._c.gpuharness_follow_python((_INT * len(layout))(*layout))
        self._c.gpuharness_start(
            ctypes.byref(_Adapter(ADAPTER_VERSION, b"pytest", 0, _texts(defaults)))
        )
        self._c.gpuharness_begin_program(1)

    def is_replay(self) -> bool:
        return bool(self._c.gpuharness_is_replay())

    def worker_launcher(self, lost_cases: str) -> list[str]:
        words = self._c.gpuharness_worker_launcher(os.fsencode(lost_cases))
        return [os.fsdecode(word) for word in _until_null(words)] if words else []

    def begin_iteration(self) -> None:
        # With -x, a recalled failure stops pytest as the real one did.
        self._c.gpuharness_begin_iteration((_INT * 4)(0, 1, 0, 0))

    def wants_case(self, name: str) -> bool:
        return bool(self._c.gpuharness_wants_case(encode(name)))

    def begin_suite(self, name: str) -> None:
        self._c.gpuharness_begin_suite(encode(name))

    def end_suite(self) -> None:
        self._c.gpuharness_end_suite()

    def begin_case(self, name: str, file: str, line: int) -> None:
        self._c.gpuharness_begin_case(encode(name), encode(file), line)

    def note_failure(self, file: str, line: int, message: str) -> None:
        self._c.gpuharness_note_fatal_failure(encode(file), line, encode(message))

    def end_case(self, status: int, properties: Iterable[str]) -> tuple[str, dict[str, str]]:
        """Gives the message with which the case must fail, if any, and its totals."""
        # A part without a message says that the properties tell of the failure.
        own_failure = ctypes.pointer(_Part(FAILURE, b"", 0, b""))
        result = _Result(own_failure, int(status == FAILED), _texts(properties), 0, 0)
        verdict = self._c.gpuharness_end_case(status, ctypes.byref(result))
        return decode(verdict.failure_message or b""), _pairs(verdict.properties)

    def earlier_result(self, name: str) -> Earlier | None:
        pointer = self._c.gpuharness_earlier_result(encode(name))
        if not pointer:
            return None
        result = pointer.contents
        parts = result.parts[: result.part_count]
        failures, tear_down_failures, skips = (
            "\n".join(decode(part.message) for part in parts if part.type == kind and part.message)
            for kind in (FAILURE, FAILURE_IN_TEAR_DOWN, SKIP)
        )
        return Earlier(failures, tear_down_failures, skips, _pairs(result.properties))


def _find_library() -> Path | None:
    """It is beside this package, or in the installation of the gpuharness command."""
    found = list(Path(__file__).resolve().parents[2].glob("libgpuharness.so.1"))
    if not found and (command := shutil.which("gpuharness")):
        prefix = Path(command).resolve().parents[1]
        found = [*prefix.glob("lib*/libgpuharness.so.1"), *prefix.glob("lib/*/libgpuharness.so.1")]
    return found[0] if found else None


def _packaged_cupti() -> list[str]:
    """PyTorch needs the CUPTI that came with it, but is given whichever was loaded first."""
    patterns = "nvidia/cu*/lib/libcupti.so.1[0-9]", "../../libcupti.so.1[0-9]"
    for folder, pattern in itertools.product(sys.path, patterns):
        if found := sorted(Path(folder).glob(pattern)):
            return ["GPUHARNESS_CUPTI", str(found[-1].resolve())]
    return []


def _withdraw(variable: str, entry: str, separator: str) -> None:
    """Takes back what libgpuharness_preload.so has added, so that it reaches no child process."""
    value = os.environ.get(variable, "")
    if value == entry:
        del os.environ[variable]
    elif entry + separator in value:
        os.environ[variable] = value.replace(entry + separator, "", 1)


def _read_environment_again() -> None:
    """Python has copied its environment before the library changed it."""
    entries = _until_null(Texts.in_dll(ctypes.CDLL(None), "environ"))
    variables = {
        name: value for name, _, value in (each.partition(b"=") for each in entries) if name
    }
    for name in os.environb.keys() - variables.keys():
        del os.environb[name]
    os.environb.update(variables)


def start() -> Harness | None:
    if not any(name.startswith("GPUHARNESS_") for name in os.environ):
        return None
    path = _find_library()
    if path is None:
        print("[gpuharness] nothing is recorded: gpuharness is not on PATH", file=sys.stderr)
        return None
    _withdraw("PYTHONPATH", str(Path(__file__).parents[1]), ":")
    _withdraw("PYTEST_ADDOPTS", "-p gpuharness_pytest", " ")
    harness = Harness(path)
    harness.start(_packaged_cupti())
    _read_environment_again()
    return harness
