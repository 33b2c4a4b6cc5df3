"""What `fit_card` returns."""

from dataclasses import dataclass

from mipdisc.cards.figures import CardFigures, Coverage
from mipdisc.cards.printing import card_result_text
from mipdisc.cards.report import notebook_html, report_html
from mipdisc.errors import InputError
from mipdisc.files import PathLike, replacing

__all__ = ["CardResult", "Coverage"]  # pickles name both classes in this module


@dataclass(frozen=True, kw_only=True)
class CardResult(CardFigures):
    """A card with its figures, which `CardFigures` lists. It prints as text and as HTML."""

    def report(self, title: str = "Scorecard") -> str:
        """A document in HTML that needs no other file. Its first page has the card and the main figures."""
        if self.rule is None:
            raise InputError(f"there is no card to report: the status is {self.status}")
        return report_html(self, title)

    def save_report(self, path: PathLike, title: str = "Scorecard") -> None:
        """Write `report` to a file."""
        with replacing(path) as scratch:
            scratch.write_bytes(self.report(title).encode(errors="xmlcharrefreplace"))

    def __str__(self) -> str:
        return card_result_text(self)

    def _repr_html_(self) -> str:
        return notebook_html(self)
