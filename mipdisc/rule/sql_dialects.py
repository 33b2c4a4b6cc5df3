"""How each database is made to read a cell as `predict` reads it.

Databases differ less in syntax than in what they silently do. SQLite and MySQL turn any text into a number,
and take an unknown name in double quotes for text. MySQL compares text without regard to case or accents.
PostgreSQL and DuckDB put NaN above every number. All but SQLite widen a single-precision 0.3 to
0.30000001192. So a cell is looked at as text first, and each dialect says how that is done.
"""

import re
from collections.abc import Iterable, Mapping

from mipdisc.encoding import Column
from mipdisc.errors import InputError, require_choice

SPACES = " \t\r\n\u00a0"  # trimmed from a category
LONGEST_POSTGRES_NAME = 63  # bytes; PostgreSQL ignores the rest
_DIGITS = "'0123456789'"
_IS_NOT_SQLITE = "'1' = 1"  # the others convert the text to compare it


class Dialect:
    """What the databases share. A subclass overrides what its database does differently."""

    name_quote = '"'
    double = "DOUBLE PRECISION"
    longest_name: int | None = None
    first_tests: tuple[str, ...] = ()  # never true; they open the expression

    def name(self, column: Column) -> str:
        if not column.name:
            raise InputError("the rule uses a column without a name, which SQL cannot refer to")
        return _quoted(column.name, self.name_quote)

    def literal(self, text: str) -> str:
        return _quoted(text, "'")

    def literals(self, texts: Iterable[str]) -> str:
        return ", ".join(map(self.literal, dict.fromkeys(texts)))

    def text(self, column: Column) -> str:
        return f"CAST({self.name(column)} AS TEXT)"

    def word(self, column: Column) -> str:
        """A cell of a numeric column as lower-case text, in which gaps and truth values are recognised."""
        return f"LOWER(TRIM({self.text(column)}))"

    def category(self, column: Column) -> str:
        """A cell as trimmed text that is compared exactly."""
        return f"TRIM({self.text(column)}, {' || '.join(f'CHR({ord(space)})' for space in SPACES)})"

    def without_last_zeros(self, text: str) -> str:
        return f"RTRIM({text}, '0')"

    def number(self, column: Column, words: Mapping[str, str], is_boolean: bool = False) -> str:
        """A cell that is no gap as a double. `words` gives the numbers of texts such as true."""
        cases = "".join(f" WHEN '{word}' THEN {value}" for word, value in words.items())
        numeral = self._parsed(column) if is_boolean else self._numeral(column)
        return f"CASE {self.word(column)}{cases} ELSE {numeral} END"

    def is_stray(self, column: Column) -> str | None:
        """Whether a cell is no numeral; None if the database itself refuses to cast such a cell."""
        return None

    def is_absent(self, column: Column, may_hold_its_name: bool) -> str | None:
        """Whether the table lacks the column; None if the database itself refuses an unknown name."""
        return None

    def _numeral(self, column: Column) -> str:
        return self._parsed(column)

    def _parsed(self, column: Column) -> str:
        """PostgreSQL and DuckDB print a number of either precision as its shortest decimal."""
        return f"CAST({self.text(column)} AS {self.double})"

    def _cast(self, column: Column) -> str:
        return f"CAST({self.name(column)} AS {self.double})"


class DuckDb(Dialect):
    def category(self, column: Column) -> str:
        return f'({super().category(column)} COLLATE "C")'


class Postgres(DuckDb):
    longest_name = LONGEST_POSTGRES_NAME

    def literal(self, text: str) -> str:
        """With the prefix E, a backslash does not depend on the setting standard_conforming_strings."""
        return "E" + super().literal(text.replace("\\", "\\\\")) if "\\" in text else super().literal(text)


class Sqlite(Dialect):
    name_quote = "`"  # SQLite never takes a name in backticks for text

    def category(self, column: Column) -> str:
        return f"TRIM({self.text(column)}, CHAR({', '.join(str(ord(space)) for space in SPACES)}))"

    def is_stray(self, column: Column) -> str:
        """A cast reads as much of a text as it can, but a comparison converts only a whole numeral."""
        return f"CAST({self.word(column)} AS NUMERIC) <> {self.word(column)}"

    def _numeral(self, column: Column) -> str:
        """SQLite has only double precision, and prints just 15 digits of it."""
        return self._cast(column)


class MySql(Dialect):
    name_quote = "`"
    double = "DOUBLE"

    def literal(self, text: str) -> str:
        """In hexadecimal, a backslash does not depend on the mode NO_BACKSLASH_ESCAPES."""
        return f"_utf8mb4 X'{text.encode().hex()}'" if "\\" in text else super().literal(text)

    def text(self, column: Column) -> str:
        return f"CAST({self.name(column)} AS CHAR CHARACTER SET utf8mb4) COLLATE utf8mb4_bin"

    def category(self, column: Column) -> str:
        return f"REGEXP_REPLACE({self.text(column)}, '^[[:space:]]+|[[:space:]]+$', '')"

    def without_last_zeros(self, text: str) -> str:
        return f"TRIM(TRAILING '0' FROM {text})"

    def is_stray(self, column: Column) -> str:
        return f"{self.word(column)} NOT REGEXP '^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)(e[-+]?[0-9]+)?$'"

    def _numeral(self, column: Column) -> str:
        """MySQL prints only 6 digits of a FLOAT, so its shortest decimal is found by rounding."""
        exact = self._cast(column)
        *shorter, longest = (
            f"ROUND({exact}, {digits - 1} - FLOOR(LOG10(ABS({exact}))))" for digits in (6, 7, 8, 9)
        )
        cases = "".join(f" WHEN CAST({rounded} AS FLOAT) = {exact} THEN {rounded}" for rounded in shorter)
        return f"CASE WHEN {self._parsed(column)} = {exact} THEN {exact}{cases} ELSE {longest} END"


class Portable(Dialect):
    """One text for SQLite, DuckDB and PostgreSQL.

    MySQL would misread its names and its backslashes. So it opens with a cast that MySQL cannot parse, and
    the error then quotes the comment.
    """

    longest_name = LONGEST_POSTGRES_NAME
    first_tests = ("CAST(0 AS TEXT /* for MySQL or MariaDB, use the dialect mysql */) = ''",)

    def category(self, column: Column) -> str:
        return f"TRIM({self.text(column)}, '{SPACES}')"  # the three share no function that makes a character

    def is_stray(self, column: Column) -> str:
        """The three share no pattern for a numeral, so its sign, digits and point are peeled off."""
        word = self.word(column)
        inner = f"TRIM(LTRIM({word}, '+-'), {_DIGITS})"
        rest = f"LTRIM(LTRIM({inner}, '.'), {_DIGITS})"
        lacks_digits = f"SUBSTR(LTRIM({word}, '+-.'), 1, 1) IN ('', 'e')"
        return (
            f"({rest} NOT IN ('', 'e', 'e-', 'e+') OR {lacks_digits} OR SUBSTR({word}, 2, 1) IN ('+', '-'))"
        )

    def is_absent(self, column: Column, may_hold_its_name: bool) -> str:
        """SQLite reads a quoted name that it does not know as text, so each cell then equals the name."""
        name = column.name
        test = f"NOT {_IS_NOT_SQLITE} AND {self.text(column)} = {self.literal(name)}"
        if not column.categories and re.fullmatch(r"-?[\d.]+", name):
            return f"{test} AND {self.name(column)} <> ' {name}'"  # a numeric column would ignore the space
        if not may_hold_its_name:
            return test
        if not re.fullmatch(r"[A-Za-z_]\w*", name):
            raise InputError(
                f"column {name!r} can hold its own name, so SQLite could not tell whether a table lacks it: "
                "name your database with --dialect (dialect= in Python)"
            )
        return f"{name} <> {name}"  # never true, but SQLite refuses an unknown name without quotes

    def _numeral(self, column: Column) -> str:
        return f"CASE WHEN {_IS_NOT_SQLITE} THEN {self._parsed(column)} ELSE {self._cast(column)} END"


DIALECTS: dict[str, type[Dialect]] = {
    "sqlite": Sqlite,
    "duckdb": DuckDb,
    "postgres": Postgres,
    "postgresql": Postgres,
    "mysql": MySql,
    "mariadb": MySql,
}


def dialect_named(name: str | None) -> Dialect:
    if name is None:
        return Portable()
    require_choice("dialect", str(name).lower(), tuple(DIALECTS))
    return DIALECTS[name.lower()]()


def _quoted(text: str, quote: str) -> str:
    if "\0" in text:
        raise InputError(f"SQL cannot hold the NUL character in {text!r}")
    return quote + text.replace(quote, 2 * quote) + quote
