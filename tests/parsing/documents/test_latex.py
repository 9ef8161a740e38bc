from pathlib import Path

import pytest

from nrlib.parsing.documents.sources import DocumentError, included_files, read_file

VERBATIM = [
    (r"前の\verb+%$+文。\lstinline|a%b|と\mintinline{c}{a%{b}}を使う。", r"前の%\$文。¦a%bとa%{b}を使う。"),
    (r"\href{http://a/%E3#x}{頁}と\link{https://b/%E4}{別の頁}を見よ。", "頁と別の頁を見よ。"),
    ("\\lstnewenvironment{src}{}{}前だ。\n\\begin{src}\n$ a % {\n\\end{src}\n$x$を見よ。", "前だ。¦$x$を見よ。"),
    ("\\newenvironment{sh}{\\verbatim}{\\endverbatim}前だ。\\begin{sh}\n$ 出力\n\\end{sh}後だ。", "前だ。¦後だ。"),
    ('前だ。\\begin{cbox}\nint x; // 注だ。\nf("%d $");\n\\end{cbox}後だ。', "前だ。¦後だ。"),
    (r"\MakeShortVerb{\|}式|a%b|と$|x|$だ。", "式a%bと$|x|$だ。"),
    (r"\newcommand{\code}{\lstinline}式\code|a%b|だ。", "式a%bだ。"),
    ("\\begin{lstlisting}[caption=例の題]\nx // 注\n\\end{lstlisting}後だ。", "後だ。¦例の題"),
    ("図の\\begin{tikzpicture}\\node{$ 点}; % }\n\\end{tikzpicture}点だ。", "図の点だ。"),
    (r"前だ。\iffalse 消す。\ifx\a\b \fi \fi 後だ。", "前だ。¦後だ。"),
]
FORMULAS = [
    (r"$\left\{a\right.$と$[0,1)$と$a_{1$を見よ。", r"$\left\{a\right.$と$[0,1)$と$a_{1$を見よ。"),
    (r"\def\be{\begin{math}}\def\ee{\end{math}}式\be x\ee が立つ。", r"式\begin{math}x\end{math}が立つ。"),
    ("式\\begin{equation} 1 + n % 注\n\\end{equation}\n\nが立つ。", r"式\begin{equation} 1 + n \end{equation}が立つ。"),
    ("閉じない$xがある。次に$y$だ。\\[ a \n\n最後だ。", r"閉じない\$xがある。¦次に$y$だ。¦最後だ。"),
    (r"\begin{center}$x=1$\end{center}となる。", "$x=1$となる。"),
]
MACROS = [
    (r"\foo{red}{重要}な\bar{3cm}{幅}と\baz[opt]{sec:導入}{節}と\term{Cauchy}列。", "重要な幅と節とCauchy列。"),
    (r"\textcolor[rgb]{1,0,0}{赤}く{\color{red}青}い\hspace*{1zw}空\vskip 3mm だ。", "赤く青い空だ。"),
    (r"\newcommand{\x}[2][既定]{#1と#2}\x{次}、\x[他]{三}。", "既定と次、他と三。"),
    (r"\NewDocumentCommand{\x}{O{甲}m}{#1と#2}\let\y\x\y{乙}だ。", "甲と乙だ。"),
    (r"\newcommand{\memo}[1]{}本文\memo{覚え書き}だ。", "本文だ。"),
    (r"\let\old\emph\renewcommand{\emph}[1]{\old{#1}}\emph{強調}だ。", "強調だ。"),
    (r"\R 上の\Z は環だ。", r"$\R$上の$\Z$は環だ。"),
    (r"\cite{b}によれば図\ref{fig:図}は正しい\cite{c}。", "[*]によれば図*は正しい。"),
    (r"G\"odelとPoincar\'{e}の``定理''を\LaTeX で書く。", "GödelとPoincaréの“定理”をLaTeXで書く。"),
]
STRUCTURE = [
    (r"\ifdefined\x\endinput\fi\begin{proof}{\bf Step 1}では和を示す。\end{proof}", "Step 1では和を示す。"),
    (r"\def\題{和}\begin{問題}\題 と\ruby{函|数}{かん|すう}\mycolor{navy}だ。\end{問題}", "和と函数だ。"),
    ("式\\[y\\]\n\n(1)より従う。", r"式\[y\]¦(1)より従う。"),
    (r"\section{題}本文\footnote{脚注だ。}だ。\subsection*{次}", "題¦本文だ。¦脚注だ。¦次"),
    (
        r"\begin{thm} [平均値]\label{a}本文だ。\end{thm}\begin{itembox}[l]{要点}中だ。\end{itembox}",
        "平均値¦本文だ。¦要点¦中だ。",
    ),
    (r"\begin{tcolorbox}[colback=red,title=定理の名]中だ。\end{tcolorbox}", "定理の名¦中だ。"),
    ("文の\n\\begin{figure}[h]\\includegraphics{図.png}\\caption{説明}\\end{figure}\n続きだ。", "文の続きだ。¦説明"),
    (r"\begin{description}\item[定義] 本文だ\item[$x$] は実数\end{description}", "定義¦本文だ¦$x$ は実数"),
    (r"\question[10] 和を求めよ\part 積\part[5] 商\choice 正\CorrectChoice 負", "和を求めよ¦積¦商¦正¦負"),
    (r"値は\fbox{ア}と\underline{\qquad}と\blank{3cm}だ。", r"値はアと$\square$と$\square$だ。"),
    (
        "{\\bf 解答}\n任意の\n\\textbf{連続関数}\nで示す。一行目\\\\\n二行目だ。",
        "解答¦任意の連続関数で示す。¦一行目¦二行目だ。",
    ),
    ("任意の実数\n全体を考える。", "任意の実数全体を考える。"),
    ("\\title{題}\\newcommand{\\x}{壊れた\n\\begin{document}\n本文だ。\n\\end{document}\n後書き", "本文だ。"),
    ("閉じない{文だ。\n\n" * 60, "¦".join(["閉じない文だ。"] * 60)),
]
PACKAGES = [
    (
        r"\ltjruby{行|列}{ぎょう|れつ}と\kana{幾何}{きか}と\Ruby{環}{かん}と\kenten[s]{圏点}だ。",
        "行列と幾何と環と圏点だ。",
    ),
    (
        r"\maru{1}と\maru2と\textcircled{\small 3}と\textcircled{ア}と\UTF{9AD9}と\symbol{92}だ。",
        "①と②と③とアと髙と\\だ。",
    ),
    (r"\begin{edaenumerate}<3>\item \Hako<2>と\Hako'3'だ。\end{edaenumerate}", r"$\square$と$\square$だ。"),
    (r"\begin{mawarikomi}[5](0,0){5cm}{\includegraphics{a}}図だ。\end{mawarikomi}", "図だ。"),
    (r"\sankaku{ABC}と\SI{3}{\meter}と\unit{単元}だ。", r"$\sankaku{ABC}$と$\SI{3}{\meter}$と単元だ。"),
    (r"\item<2-> \alert<1>{強調}と$\alpha<1>b$だ。\only<3>{次だ。}", r"強調と$\alpha<1>b$だ。¦次だ。"),
    (
        r"\begin{questions}\titledquestion{微分}[10] 解け\bonusquestion 示せ\part {\bf 積}の値\task 和\end{questions}",
        "微分¦解け¦示せ¦積の値¦和",
    ),
    (
        "\\def\\toi#1{\\fbox{\\arabic{q}}#1}\\def\\prob{確率}前の問い\n\\toi{この}\n\\prob は何か",
        "前の問い¦*この確率は何か",
    ),
    (r"\newtcbtheorem{t}{定理}{}{th}\begin{t}{題}{a}上だ\tcblower 下だ\end{t}", "題¦上だ¦下だ"),
    (r"式\lstinline[language={[LaTeX]TeX}]!%!だ。\mint{c}|a // 注|後だ。", "式%だ。¦後だ。"),
    (r"前だ。\tikz \draw (0,0) -- node{点} (1,1);後だ。", "前だ。¦後だ。"),
    (r"本文は\sidenote{側注だ。}続く。値は\framebox(20,10){}だ。", r"本文は続く。¦値は$\square$だ。¦側注だ。"),
    (r"\begin{tabular}{cc}\cmidrule(lr){1-2}\diagbox{行}{列}&甲\end{tabular}", "行¦列¦甲"),
    (r"\begin{tabbing}春\=桜\\夏\>海\end{tabbing}", "春¦桜¦夏¦海"),
    (r"\newcommand{\none}{}空\none だ。", "空だ。"),
]


@pytest.mark.parametrize(("source", "expected"), [*VERBATIM, *FORMULAS, *MACROS, *STRUCTURE, *PACKAGES])
def test_prose(sentences, source, expected):
    assert sentences(source, "latex") == expected


def test_cells(cells):
    table = r"\begin{tabular}{|c|p{3cm}|c}\hline 名 & 値 \\ \multicolumn{2}{c}{計} & $x\&y$だ\end{tabular}後だ。"
    assert cells(table, "latex") == {
        "後だ。": (None, None),
        "名": (1, 1),
        "値": (1, 2),
        "計": (2, 1),
        r"$x\&y$だ": (2, 3),
    }


def test_macros_that_grow_without_end_are_stopped(sentences):
    with pytest.raises(DocumentError, match=r"line 2: stopped expanding macros at \\d"):
        sentences("\\def\\d#1{#1#1}\n\\d\\d 後だ。", "latex")


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")


def test_included_files_are_followed_without_looping():
    write(
        {
            "book/main.tex": "\\usepackage{own}\\input{absent}\\begin{document}\\include{ch/a}値は\\input v だ。",
            "book/own.sty": r"\newcommand{\thm}{定理}",
            "book/v.tex": "三",
            "book/ch/a.tex": "\n\\thm を示す。\\input{main}\\subfile{b}",
            "book/ch/b.tex": r"\documentclass{subfiles}\title{題}\begin{document}節だ。\end{document}",
        }
    )
    found = [(text, Path(place.source).as_posix(), place.line) for text, place in read_file("book/main.tex")]
    assert found == [
        ("定理を示す。", "book/ch/a.tex", 2),
        ("節だ。", "book/ch/b.tex", 1),
        ("値は三 だ。", "book/main.tex", 1),
    ]
    assert {path.name for path in included_files("book/main.tex")} == {"own.sty", "v.tex", "a.tex", "b.tex"}


def test_a_file_outside_the_folder_is_named_after_the_rest_is_read():
    write({"book/main.tex": "前だ。\n\\input{../other}\n\\input{none}後だ。", "other.tex": "外の文だ。"})
    found = []
    with pytest.raises(DocumentError) as error:
        for text, _ in read_file("book/main.tex"):
            found.append(text)
    assert found == ["前だ。", "後だ。"]
    assert error.value.faults == (
        "book/main.tex, line 2: cannot include ../other: it is outside the document's folder",
        "book/main.tex, line 3: cannot include none: there is no such file",
    )
