"""What the usual LaTeX commands and environments do to prose."""

import re

# A command's signature has a letter for each argument, after an optional star:
#   [  optional, and not shown      {  not shown      p  prose      h  a heading
#   a  an aside, such as a footnote                   b  a box, which is a word even when it is empty
#   g  a picture                    c  code           m  a comment  d  a definition  r  a ruby base
_SIGNATURES = {
    "": """relax noindent indent centering raggedright raggedleft maketitle tableofcontents listoffigures listoftables
        appendix frontmatter mainmatter backmatter hline hfill hfil hss vfill hrule hrulefill dotfill nobreak protect
        bf it rm sf tt sc sl em gt mc bfseries mdseries itshape upshape slshape scshape rmfamily sffamily ttfamily
        gtfamily mcfamily normalfont boldmath unboldmath tiny scriptsize footnotesize small normalsize large Large
        LARGE huge Huge selectfont displaystyle textstyle xspace ignorespaces unskip leavevmode strut null qed qedhere
        makeatletter makeatother begingroup endgroup bgroup egroup global long else fi or pause inhibitglue sloppy
        endhead endfirsthead endfoot endlastfoot hbox vbox allowbreak printindex makeindex - / @ ! < >""",
    "[": "toprule midrule bottomrule addlinespace footnotemark allowdisplaybreaks nopagebreak nolinebreak pagebreak",
    "[{": """label index glossary vspace hspace color pagecolor rowcolor cellcolor columncolor pagestyle thispagestyle
        cmidrule cdashline hhline noalign arrayrulecolor tcbset column
        phantom hphantom vphantom cline nocite bibliography bibliographystyle stepcounter refstepcounter pagenumbering
        lhead chead rhead lfoot cfoot rfoot fancyhead fancyfoot markright captionsetup hypersetup lstset tikzset
        pgfplotsset graphicspath usetikzlibrary geometry linespread setlist documentclass newlength theoremstyle""",
    "{{": "setlength addtolength settowidth setcounter addtocounter markboth fontsize addtocontents numberwithin",
    "{{{": "specialrule addcontentsline definecolor",
    "[{{": "rule",
    "[[p": "makebox",
    "p": """emph textbf textit textsf textgt textmc textrm texttt textsc textsl textup textmd textnormal text mbox
        centerline leftline rightline bou uwave sout hl alert smash url lstinline""",
    "[p": "shortstack makecell kenten tcbox",
    "[{p": "textcolor colorbox href hyperlink hypertarget rotatebox foreignlanguage",
    "{[[p": "raisebox scalebox",
    "[[[{p": "parbox",
    "{{p": "resizebox multicolumn",
    "[{[{[p": "multirow",
    "[{{p": "fcolorbox",
    "[r{": "ruby kana furigana rubi texorpdfstring",
    "[[b": "fbox framebox boxed underline uline ovalbox Ovalbox doublebox shadowbox",
    "[h": """part chapter section subsection subsubsection paragraph subparagraph title subtitle author date
        frametitle framesubtitle tcbsubtitle uplevel fullwidth""",
    "[hh": "epigraph diagbox backslashbox slashbox",
    "[a": "footnote footnotetext endnote sidenote marginnote marginpar thanks caption subcaption tablefootnote",
    "{[a": "captionof",
    "[[g": "includegraphics includesvg includepdf tikz xymatrix",
    "[c": "lstinputlisting verbatiminput VerbatimInput directlua",
    "[{c": "inputminted mint",
    "[m": "todo",
    "d[d[": "newtheorem",
    "[dddd": "newtcbtheorem",
    "[d[[d": "newtcolorbox renewtcolorbox newtcbox",
    "[d[": "declaretheorem newmdenv",
    "dd": "DeclareMathOperator",
    "d[": "newcounter",
}
SIGNATURES = {name: signature for signature, names in _SIGNATURES.items() for name in names.split()}

PARAGRAPH_ENDS = {"par", "newpage", "clearpage", "cleardoublepage", "columnbreak", "bigskip", "medskip", "smallskip"}
PARAGRAPH_ENDS |= {"tcblower", "tcbline"}
LINE_ENDS = {"\\", "newline", "linebreak", "tabularnewline", "cr", "kill"}
INCLUDES = {"input", "include", "subfile", "subfileinclude", "InputIfFileExists", "import", "subimport"}
SYMBOLS = {
    **{symbol: symbol for symbol in "%&#_{}"},
    **dict.fromkeys([" ", "", ",", ";", ":", "　", "\t", "quad", "qquad", "enspace", "space", "and"], " "),
    **dict.fromkeys(["dots", "ldots", "cdots", "textellipsis"], "…"),
    **{
        logo: logo
        for logo in ["TeX", "LaTeX", "LaTeXe", "pLaTeX", "upLaTeX", "LuaTeX", "LuaLaTeX", "XeLaTeX", "BibTeX"]
    },
    **{"$": r"\$", "textdollar": r"\$", "yen": "¥", "textyen": "¥", "pounds": "£", "S": "§", "P": "¶", "dag": "†"},
    **{"ss": "ß", "o": "ø", "O": "Ø", "ae": "æ", "oe": "œ", "aa": "å", "AA": "Å", "l": "ł", "L": "Ł", "i": "i"},
    **{"textbackslash": "\\", "textasciitilde": "~", "textasciicircum": "^", "textless": "<", "textgreater": ">"},
    **{
        "textbar": "|",
        "textunderscore": "_",
        "textdegree": "°",
        "textendash": "–",
        "textemdash": "—",
        "copyright": "©",
    },
}
ACCENTS = {"'": "\u0301", "`": "\u0300", "^": "\u0302", '"': "\u0308", "~": "\u0303", "=": "\u0304", ".": "\u0307"}
ACCENTS |= {"H": "\u030b", "v": "\u030c", "c": "\u0327", "u": "\u0306"}
LIGATURES = {"---": "—", "--": "–", "``": "“", "''": "”"}
CIRCLED = {"textcircled", "maru", "Maru", "MARU", "ajMaru", "ctext", "circled"}
# These make a formula without dollars, from so many arguments. They are siunitx's, mhchem's and emath's.
FORMULAS = dict.fromkeys(["si", "unit", "num", "ang", "ce", "bekutoru", "sankaku", "kaku", "ko"], 1)
FORMULAS |= dict.fromkeys(["SI", "qty", "bunsuu"], 2)

# Commands that the table lacks are judged by their names.
ITEM = re.compile(
    r"\w*item|task|(?:bonus)?(?:titled)?(?:sub)*(?:question|part|problem|prob|exercise|mondai|toi|mon)|(?:dai|sho|shou|syo|ko|eda)mon|eda"
    r"|(?:correct)?choice|sentakushi|kaitou|solution",
    re.IGNORECASE,
)
RUBY = re.compile(r"[a-z]{0,3}ruby[a-z]?", re.IGNORECASE)
BOX = re.compile(r"\w*(?:box|blank|hako|waku|masu|kuu?ran|anaume)\w*|fillin|ans(?:wer)?|answerline", re.IGNORECASE)
BARE_NUMBER = re.compile(r"(?:page)?ref|arabic|[rR]oman|[aA]lph")
REFERENCE = re.compile(rf"(?!href|hyperref)\w*ref(?:range)?|{BARE_NUMBER.pattern}", re.IGNORECASE)
CITATION = re.compile(r"\w*cite\w*", re.IGNORECASE)
CONDITION = re.compile(r"if(?!f$|thenelse$|toggle$|bool$)[a-zA-Z@]*")  # those that \fi closes
SET = re.compile(r"([A-Z])\1?")  # as in \R 上の関数
STYLING = re.compile(r"colou?r|space|skip|font|size|width|length|counter|fig|image|img|graphic", re.IGNORECASE)
UNSHOWN = re.compile(r"\w*(?:label|index)|\w+(?:setup|style)", re.IGNORECASE)

FLOAT = re.compile(r"(?:\w*figure|(?:wrap|sideways|sub)?table|algorithm|wrapfloat)\*?")
TABLE = re.compile(r"(?:(?:super|x)?tabular[xy]?|tabu|tabbing|longtable|(?:long|tall)?tblr|NiceTabular)\*?")
LIST = re.compile(r"\w*(?:enumerate|itemize|description|list|questions|parts|choices|checkboxes|tasks)\*?")

# An argument that says how to typeset something, and is not typeset itself.
SETTING = re.compile(
    r"""\s*(?:
    [-+]?[\d.]*\s*(?:(?:true)?(?:pt|mm|cm|in|em|ex|zw|zh|bp)|\\(?:z[wh]|[a-z]*(?:width|height|size|skip)))    # a length
    | (?:light|dark)?(?:red|green|blue|black|white|gr[ae]y|yellow|cyan|magenta|orange|purple|brown|pink|violet)(?:!\S*)?
    | [A-Za-z]+:\S.* | [A-Za-z][\w ]+=.* | [\w./-]+\.[a-z]{2,4} | [a-z0-9]+(?:[-_/][a-z0-9]+)+    # label, keys or file
    | [htbpHlcr!|]+
    )\s*""",
    re.VERBOSE | re.DOTALL | re.ASCII,
)
TITLE_KEY = re.compile(r"(?:title|caption|name)\s*=")
