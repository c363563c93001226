"""pytest.hookimpl, with the types that older releases of pluggy do not declare."""
from __future__ import annotations

from typing import Any, Callable, TypeVar

import pytest

Function = TypeVar("Function", bound=Callable[..., Any])


def hook(**options: bool) -> Callable[[Function], Function]:
    hookimpl: Any = pytest.hookimpl
    decorator: Callable[[Function], Function] = hookimpl(**options)
    return decorator
