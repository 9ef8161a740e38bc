"""The markups that are read, how each is recognised, and the formats that are not read."""

import re
from pathlib import Path

from nrlib.parsing.formulas import formula_spans

_SUFFIXES_OF = {
    "text": [".txt"],
    "lines": [],
    "markdown": [".md", ".markdown", ".qmd", ".rmd", ".mdx"],
    "latex": [".tex", ".ltx", ".latex"],
    "html": [".html", ".htm", ".xhtml"],
    "csv": [".csv"],
    "tsv": [".tsv"],
    "ipynb": [".ipynb"],
}
MARKUPS = tuple(_SUFFIXES_OF)
SUFFIXES = {suffix: markup for markup, suffixes in _SUFFIXES_OF.items() for suffix in suffixes}

_UNREAD_SUFFIXES = {
    "a PDF file": ".pdf",
    "a Word document": ".doc .docx .docm",
    "an Excel workbook": ".xls .xlsx .xlsm",
    "a PowerPoint presentation": ".ppt .pptx",
    "an OpenDocument file": ".odt .ods .odp",
    "an Ichitaro document": ".jtd",
    "an Apple iWork document": ".pages .numbers .key",
    "an RTF document": ".rtf",
    "an EPUB book": ".epub",
    "a DVI or PostScript file": ".dvi .ps .eps",
    "an image": ".png .jpg .jpeg .gif .webp .heic .tif .tiff .bmp",
    "an archive": ".zip .gz .tgz .bz2 .xz .7z .tar",
}
_UNREAD_SIGNATURES = {
    "a PDF file": (b"%PDF-",),
    "a Word, Excel or other ZIP file": (b"PK\x03\x04",),
    "a Word, Excel or other Office file": (b"\xd0\xcf\x11\xe0\xa1\xb1",),
    "an RTF document": (b"{\\rtf",),
    "an image": (b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a"),
    "an archive": (b"\x1f\x8b",),
}
_SIGNS = {
    "latex": re.compile(
        r"\\(?:documentclass|usepackage|item|par|noindent|newcommand)(?![A-Za-z])"
        r"|\\(?:begin|end|chapter|(?:sub)*section|text[a-z]{2}|emph|footnote|label|[a-z]*ref|cite|[hv]space)\*?\{"
        r"|\{\\(?:bf|it|gt|em)(?![A-Za-z])"
    ),
    "markdown": re.compile(
        r"^(?:\#{1,6}[ ]|```|~~~|:::|!!![ ]|>[ ]|[-*][ ].*\n[-*][ ]|\|?[ :]*-+[ :]*\|[ :]*-)"
        r"|(?<![A-Za-z0-9])\*\*[^*\n]+\*\*|\]\([^\s()]*[./][^\s()]*\)|`[^`\n]+`",
        re.MULTILINE,
    ),
    "html": re.compile(r"<(?:!doctype|html|body|p|br ?/?)>|</[a-z][a-z0-9]*>|<[a-z]+ [a-z]+=[\"']", re.IGNORECASE),
}


def markup_of(path: Path) -> str:
    """The markup that a file's suffix names. An unknown suffix means plain text."""
    return SUFFIXES.get(path.suffix.lower(), "text")


def guess_markup(text: str) -> str:
    """Whether pasted text looks like `latex`, `markdown`, `html` or plain `text`.

    The markup with the most signs wins. Formulas are no sign, because plain text has them too.
    """
    prose, position = [], 0
    for start, end in formula_spans(text):
        prose.append(text[position:start])
        position = end
    outside_formulas = "x".join([*prose, text[position:]])
    counts = {markup: len(signs.findall(outside_formulas)) for markup, signs in _SIGNS.items()}
    likeliest = max(counts, key=counts.__getitem__)
    return likeliest if counts[likeliest] else "text"


def unread_format(suffix: str, first_bytes: bytes) -> str | None:
    """The name of a format that is not read, such as "a PDF file", if the suffix or the first bytes show one."""
    for name, suffixes in _UNREAD_SUFFIXES.items():
        if suffix.lower() in suffixes.split():
            return name
    for name, signatures in _UNREAD_SIGNATURES.items():
        if first_bytes.startswith(signatures):
            return name
    return None
