"""Which columns of a raw table a card can use, and whether each holds numbers or categories."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import pandas as pd

from mipdisc.arrays import Ints
from mipdisc.column_kinds import FEW_VALUES, Judgement, Kind, as_texts, judge_column
from mipdisc.encoding import Column, learn_columns
from mipdisc.errors import InputError
from mipdisc.rule.card import Card
from mipdisc.rule.condition import Values, read_values


@dataclass(frozen=True, eq=False)
class Source:
    """A column that conditions can be made from."""

    column: Column
    values: Values
    is_ordered: bool = False  # of categories: whether `column.categories` is in order, as given or as bands
    is_boolean: bool = False
    gap_words: tuple[str, ...] = ()  # of categories: the texts, such as NA, that were read as missing

    def take(self, rows: Ints) -> "Source":
        return replace(self, values=self.values[rows])


def read_sources(
    frame: pd.DataFrame, forced: Collection[str], given: Mapping[str, Source]
) -> tuple[dict[str, Source], dict[str, Judgement]]:
    """The usable columns, and the judgement of each of the others. The `given` ones are already read."""
    sources, left_out = [], {}
    for name, cells in frame.items():
        if name in given:
            sources.append(given[name])
            continue
        judgement = judge_column(name, cells)
        kind = judgement.kind
        if kind is Kind.NUMBERS or (kind is Kind.IDENTIFIER and name in forced):
            is_boolean = pd.api.types.infer_dtype(cells) == "boolean"
            sources.append(Source(Column(name), read_values(cells, Column(name)), is_boolean=is_boolean))
        # A line lists its categories in full, so a few numbers mixed with words can mislead nobody.
        elif kind is Kind.CATEGORIES or (kind is Kind.MIXED and judgement.distinct <= FEW_VALUES):
            sources.append(_categories(name, cells, judgement))
        elif name in forced:
            raise InputError(f"column {name!r} cannot be forced onto the card: {judgement.reason}")
        else:
            left_out[name] = judgement
    return {source.column.name: source for source in sources}, left_out


def sources_of_card(card: Card, frame: pd.DataFrame) -> dict[str, Source]:
    """The columns that a card uses, read as the card reads them, whatever else they may look like."""
    sources = {}
    for column in (column for column in card.columns if column.name in card.used_columns):
        cells = frame[column.name]
        if not column.categories:
            is_boolean = pd.api.types.infer_dtype(cells) == "boolean"
            sources[column.name] = Source(column, read_values(cells, column), is_boolean=is_boolean)
            continue
        values = read_values(cells, column)
        column = replace(column, categories=tuple(dict.fromkeys([*column.categories, *values.categories])))
        is_ordered = isinstance(cells.dtype, pd.CategoricalDtype) and bool(cells.cat.ordered)
        is_ordered |= bool(judge_column(column.name, cells).bands)
        sources[column.name] = Source(column, values, is_ordered)
    return sources


def _categories(name: str, cells: pd.Series, judgement: Judgement) -> Source:
    gap_words = judgement.gap_words
    if judgement.bands:
        column = Column(name, judgement.bands)
        return Source(column, read_values(cells, column), is_ordered=True, gap_words=gap_words)
    is_ordered = isinstance(cells.dtype, pd.CategoricalDtype) and bool(cells.cat.ordered)
    distinct = cells.drop_duplicates()
    declared = distinct if is_ordered else as_texts(distinct).drop_duplicates().astype("category")
    (column,) = learn_columns(declared.to_frame(name), fill=False)
    column = Column(name, tuple(text for text in column.categories if text and text not in gap_words))
    return Source(column, read_values(cells, column), is_ordered, gap_words=gap_words)
