"""The cells of CSV and TSV files.

The `csv` module gives no offsets, and lets a stray quotation mark swallow the rows after it, so it is not used.
"""

import re
from collections import Counter

from nrlib.parsing.documents.pieces import Reading, Source

_DECLARATION = re.compile(r"sep=(.)\n")  # Excel's
_QUOTED_OR_FORMULA = re.compile(r'(?<![^,;\t\n])"(?:[^"]|"")*+"|\$[^$\n]*\$')
_SAMPLE = 100_000  # characters from which the delimiter is judged


def read_table(source: Source, reading: Reading, delimiters: str) -> None:
    """Each cell is prose by itself. Rows and columns are numbered as a spreadsheet shows them.

    A cell is quoted only if its closing quotation mark ends it. Any other quotation mark is text.
    """
    text = source.text
    declared = _DECLARATION.match(text)
    delimiter = re.escape(declared[1] if declared else _delimiter(text, delimiters))
    cell = re.compile(rf'(?:[ ]*"(?P<quoted>(?:[^"]|"")*+)"[ ]*|(?P<bare>[^{delimiter}\n]*))(?P<end>{delimiter}|\n|\Z)')
    row = column = 1
    for match in cell.finditer(text, declared.end() if declared else 0):
        reading.cell = (row, column)
        if match["bare"] is not None:
            reading.add(match["bare"], source, *match.span("bare"))
        else:
            for part in re.compile('[^"]+|""').finditer(text, *match.span("quoted")):
                reading.add(part[0].replace('""', '"'), source, *part.span())
        reading.wall()
        row, column = (row + 1, 1) if match["end"] == "\n" else (row, column + 1)


def _delimiter(text: str, delimiters: str) -> str:
    """The one that cuts the most rows into the same number of cells, whatever title stands above them."""
    rows = _QUOTED_OR_FORMULA.sub("", text[:_SAMPLE]).split("\n")

    def regularity(delimiter: str) -> tuple[int, int]:
        counts = Counter(row.count(delimiter) for row in rows if delimiter in row)
        return max(((agreeing, count) for count, agreeing in counts.items()), default=(0, 0))

    return max(delimiters, key=regularity)
