"""Groups of flags that several commands share, declared once as dataclasses."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from typing import Any

from typer.core import TyperCommand

from mipdisc.cli.flags import LayoutFlags


def with_headings(command: Callable[..., Any]) -> type[TyperCommand]:
    """A command class whose --help lists each group of flags under the `heading` of its dataclass."""
    groups = [p.annotation for p in inspect.signature(command).parameters.values()]
    headings = {
        field.name: group.heading for group in groups if hasattr(group, "heading") for field in fields(group)
    }

    class Command(TyperCommand):
        def format_options(self, ctx: Any, formatter: Any) -> None:
            sections: dict[str, list[tuple[str, str]]] = {"Arguments": []}
            for parameter in self.get_params(ctx):
                heading = headings.get(parameter.name or "", "Options")
                if record := parameter.get_help_record(ctx):
                    is_argument = parameter.param_type_name == "argument"
                    sections.setdefault("Arguments" if is_argument else heading, []).append(record)
            sections[LayoutFlags.heading] = sections.pop(LayoutFlags.heading, [])  # least needed, so last
            for heading, records in sections.items():
                if records:
                    with formatter.section(heading):
                        formatter.write_dl(records)

    return Command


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
