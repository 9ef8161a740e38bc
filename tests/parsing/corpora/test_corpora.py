import http.server
import io
import json
import tarfile
import threading
from functools import partial

import pytest

from nrlib import NrlibError
from nrlib.parsing import load_wac, read_trees
from nrlib.parsing.corpora import loaders as corpora

KNP = """\
# S-ID:doc-1 MEMO:
* 2A <features>
+ 1D
記号 きごう 記号 名詞 6 普通名詞 1 * 0 * 0 NIL
* 2P
+ 2D
* * * 特殊 1 記号 5 * 0 * 0 NIL
+ + + 特殊 1 記号 5 * 0 * 0 NIL
# # # 特殊 1 記号 5 * 0 * 0 NIL
* -1D
+ -1D
EOS EOS EOS 名詞 6 普通名詞 1 * 0 * 0 "a b"
\\␣ \\␣ \\␣ 特殊 1 空白 6 * 0 * 0 NIL
EOS
"""
NO_TREE = "* 0D\n点 てん 点 名詞 6 普通名詞 1 * 0 * 0 NIL\nEOS\n"
RECORD = {
    "text": "$x$を求めよ。",
    "bunsetsu": [{"text": "$x$を", "head": 1, "label": "D"}, {"text": "求めよ。", "head": -1, "label": "D"}],
}
LINE = json.dumps(RECORD, ensure_ascii=False)


def read(folder, name, text, encoding="utf-8"):
    (folder / name).write_bytes(text.encode(encoding))
    return read_trees(folder / name)


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n") + "\r\n", str.rstrip])
def test_knp_with_its_own_marks_as_words(tmp_path, saved):
    trees = read(tmp_path, "a.knp", saved(KNP + NO_TREE))
    assert [(b.text, b.head, b.label) for b in trees[0].bunsetsu] == [
        ("記号", 2, "A"),
        ("*+#", 2, "P"),
        ("EOS ", -1, "D"),
    ]
    assert (len(trees), trees.skipped, trees[0].id) == (1, 1, "doc-1")


def test_the_kyoto_text_corpus_dialect(tmp_path):
    text = "# S-ID:1\n* 0 1D\n点 てん * 名詞 普通名詞 * *\nを を * 助詞 格助詞 * *\n"
    text += "* 1 -1D\nとる とる * 動詞 * 子音動詞ラ行 基本形\nEOS\n"
    (sentence,) = read(tmp_path, "950101.KNP", text)
    assert (sentence.text, sentence.heads, sentence.bunsetsu[0].content_word) == ("点をとる", [1, -1], 0)


def test_a_folder_is_read_in_order_without_hidden_copies(tmp_path):
    (tmp_path / ".ipynb_checkpoints").mkdir()
    for name, text in (("b.knp", KNP), ("a.jsonl", f"\ufeff{LINE}\r\n\r\n"), (".ipynb_checkpoints/a.jsonl", LINE)):
        (tmp_path / name).write_text(text, encoding="utf-8")
    assert [sentence.text for sentence in read_trees(tmp_path)] == ["$x$を求めよ。", "記号*+#EOS "]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.knp", KNP.replace("* 2P", "* 2X"), r"a\.knp, line 5: expected a bunsetsu"),
        ("a.knp", KNP.removesuffix("EOS\n"), r"a\.knp, line 13: the file ends before"),
        ("a.knp", "* -1D\nEOS\n", "line 2: .* no morphemes"),
        ("a.jsonl", f"{LINE}\n{LINE[:-3]}", r"a\.jsonl, line 2: not JSON"),
        ("a.jsonl", "[]", 'line 1: a sentence needs "text"'),
        ("a.jsonl", LINE.replace('"D"', '"X"'), "line 1: .* D, P, A or I"),
        ("a.jsonl", LINE.replace("求めよ", "示せ", 1), "line 1: the bunsetsu do not spell"),
        ("a.jsonl", LINE.replace('"$x$を"', '"$x"').replace('"求めよ', '"$を求めよ'), "line 1: .* cuts a formula"),
        ("a.jsonl", json.dumps(RECORD | {"format_version": 2}), "version 2 needs a newer nrlib"),
        ("a.txt", LINE, r"no \.knp or \.jsonl file"),
    ],
)
def test_a_broken_file_is_named_with_its_line(tmp_path, name, text, cause):
    with pytest.raises(NrlibError, match=cause):
        read(tmp_path, name, text)


def test_another_encoding_is_named(tmp_path):
    with pytest.raises(NrlibError, match=r"a\.knp is not UTF-8"):
        read(tmp_path, "a.knp", NO_TREE, "euc_jp")


@pytest.fixture
def mirrored(tmp_path, monkeypatch):
    """Write a one-document WAC into the mirror. The pin is that of the unchanged text."""
    archive = tmp_path / "mirror" / corpora.WAC_REPOSITORY / "archive" / f"{corpora.WAC_COMMIT}.tar.gz"
    archive.parent.mkdir(parents=True)

    def write(text=KNP, readme="", level=9):
        with tarfile.open(archive, "w:gz", compresslevel=level) as tar:
            for name, content in (("knp/wiki0/wiki01.knp", text), ("id/test.id", "wiki01\n"), ("README.md", readme)):
                member = tarfile.TarInfo(f"WAC-commit/{name}")
                member.size = len(content.encode())
                tar.addfile(member, io.BytesIO(content.encode()))
        return archive

    monkeypatch.setattr(corpora, "WAC_SHA256", corpora._digest(corpora._wac_files(write())))
    return write


def test_wac_is_judged_by_its_contents_and_then_cached(mirrored):
    archive = mirrored(readme="packed anew", level=1)
    assert len(load_wac("test")) == 1
    archive.unlink()
    assert len(load_wac("test")) == 1


def test_the_mirror_may_be_a_url(mirrored, tmp_path, monkeypatch):
    handler = partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path / "mirror")
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        monkeypatch.setenv("NRLIB_MIRROR", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        assert len(load_wac("test")) == 1


@pytest.mark.parametrize("damage", [lambda write: write(KNP + KNP), lambda write: write().write_text("<html>")])
def test_a_changed_download_is_refused_and_not_cached(mirrored, tmp_path, damage):
    damage(mirrored)
    with pytest.raises(NrlibError, match="does not hold the pinned contents"):
        load_wac("test")
    assert not [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]


def test_a_corpus_out_of_reach_says_what_to_do():
    with pytest.raises(NrlibError, match=r"^cannot get .* set NRLIB_MIRROR .*$"):
        load_wac("test")
