"""A MkDocs hook that turns LaTeX into MathML, which browsers draw without a script or a network."""

import html
import re

from latex2mathml.converter import convert

# The Markdown extension arithmatex wraps each formula in one of these.
FORMULA = re.compile(r'<(span|div) class="arithmatex">\\[(\[](.*?)\\[)\]]</\1>', re.DOTALL)


def on_page_content(content: str, **_: object) -> str:
    return FORMULA.sub(_as_mathml, content)


def _as_mathml(match: re.Match[str]) -> str:
    latex = html.unescape(match[2])
    if match[1] == "span":
        return convert(latex)
    # latex2mathml lacks the environment `aligned`, and `align*` has the same layout.
    mathml = convert(latex.replace("{aligned}", "{align*}"), display="block")
    return f'<div class="formula">{mathml}</div>'
