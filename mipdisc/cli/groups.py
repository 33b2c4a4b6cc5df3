"""Groups of flags that several commands share, declared once as dataclasses."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import is_dataclass
from typing import Any


def with_groups(command: Callable[..., Any]) -> Callable[..., Any]:
    """Show Typer each dataclass parameter as its fields, and hand the command the dataclass."""
    declared = inspect.signature(command).parameters
    groups: dict[str, Any] = {
        name: p.annotation for name, p in declared.items() if is_dataclass(p.annotation)
    }
    members = {name: inspect.signature(group).parameters for name, group in groups.items()}
    flat = [
        member.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for name, parameter in declared.items()
        for member in members.get(name, {name: parameter}).values()
    ]

    @functools.wraps(command)
    def run(**values: Any) -> Any:
        built = {
            name: groups[name](**{field: values.pop(field) for field in members[name]}) for name in groups
        }
        return command(**built, **values)

    run.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    return run
