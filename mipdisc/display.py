"""Rules and results as text and HTML."""

from typing import Any


def rule_text(rule: Any) -> str:
    return repr(rule)


def result_text(result: Any) -> str:
    return repr(result)


def result_html(result: Any) -> str:
    return ""
