"""Measures where this interpreter keeps its frames, so that the library can give each launch its
Python line without taking the GIL. The offsets are found from this module's own frames."""
from __future__ import annotations

import ctypes
import sys
import sysconfig
import types

_WORD = ctypes.sizeof(ctypes.c_void_p)
_CFRAME = 56  # Up to Python 3.12, a thread's state leads to its frame through this member.


def _words(address: int, count: int) -> list[int]:
    return list((ctypes.c_size_t * count).from_address(address))


def _interpreter_frame(frame: types.FrameType) -> int:
    """A frame object begins with its caller, and then points to the interpreter's own frame."""
    return _words(id(frame) + object.__basicsize__, 2)[1]


def _measure(caller: types.FrameType) -> list[int]:
    own, callers = _interpreter_frame(sys._getframe()), _interpreter_frame(caller)
    code = caller.f_code
    instruction = id(code) + types.CodeType.__basicsize__ + caller.f_lasti
    in_code = _words(id(code), types.CodeType.__basicsize__ // _WORD)
    in_frame = _words(callers, 9)

    get_thread = ctypes.PYFUNCTYPE(ctypes.c_void_p)(
        ("PyGILState_GetThisThreadState", ctypes.pythonapi)
    )
    thread = get_thread()
    # These reads make no call, whose frame would be the thread's current one.
    if sys.version_info >= (3, 13):
        to_frame = [list((ctypes.c_size_t * 16).from_address(thread)).index(own) * _WORD, -1]
    else:
        cframe = ctypes.c_size_t.from_address(thread + _CFRAME).value
        to_frame = [_CFRAME, list((ctypes.c_size_t * 2).from_address(cframe)).index(own) * _WORD]
    return [
        *to_frame,
        [word - word % _WORD for word in in_frame].index(id(code)) * _WORD,
        _words(own, 9).index(callers) * _WORD,
        in_frame.index(instruction) * _WORD,
        object.__basicsize__ - _WORD,
        types.CodeType.__basicsize__,
        in_code.index(id(code.co_filename)) * _WORD,
        in_code.index(id(code.co_name)) * _WORD,
    ]


def layout() -> list[int] | None:
    """Gives the members of os::PythonLayout, or nothing for an interpreter of another design."""
    is_known = sys.implementation.name == "cpython" and sys.version_info >= (3, 11)
    if not is_known or sysconfig.get_config_var("Py_GIL_DISABLED"):
        return None
    try:
        return _measure(sys._getframe())
    except ValueError:
        return None
