"""The correction widget and its files, without a browser. tests/lab/ drives it in JupyterLab."""

import json
from pathlib import Path

import pytest

from nrlib import NrlibError
from nrlib.parsing import Sentence, format_tree, read_trees, write_trees
from nrlib.viz import explore_text
from nrlib.viz.correction_files import read_corrections

BOX = "赤い箱のふたを開ける。"  # its heads are 1, 2, 3
OTHER = Sentence.from_chunks(["和を", "求めよ。"])
INVALID = Sentence.from_chunks(["差を", "求めよ。"]).with_arcs([5, -1], "DD")


@pytest.fixture
def editor(parser):
    return lambda text=BOX, path="mine.jsonl": explore_text(parser, text, path)


def paste(widget, text):
    widget.text.value = text
    widget.parse.click()


def captions(menu):
    return [caption for caption, _ in menu.options]


@pytest.mark.parametrize("path", ["mine.jsonl", "deep/er/mine.KNP", "~/mine.jsonl"])
def test_a_second_widget_adds_to_the_first_ones_correction(editor, tmp_path, monkeypatch, path):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    write_trees([OTHER], path)
    first = editor(path=path)
    first.head.value = 2
    first.save.click()
    second = editor(path=path)
    assert captions(second.sentence) == [f"1. [saved] {BOX}", "2. [saved] 和を求めよ。"]
    second.bunsetsu.value = 1
    second.label.value = "P"
    second.save.click()
    other, box = read_corrections(path)
    assert other.text == OTHER.text
    assert [(b.head, b.label, b.confidence) for b in box.bunsetsu[:2]] == [(2, "D", None), (2, "P", None)]


def test_two_open_widgets_keep_each_others_trees(editor):
    widgets = [editor(), editor("和を求めよ。")]
    for widget in widgets:
        widget.save.click()
    trees = read_trees("mine.jsonl")
    assert [tree.text for tree in trees] == [BOX, "和を求めよ。"]
    assert trees[0].id != trees[1].id


def test_an_unsaved_correction_outlives_the_text_and_the_widget_but_is_not_learned(editor):
    widget = editor()
    widget.head.value = 2
    paste(widget, "")
    for again in (widget, editor("")):
        assert captions(again.sentence) == [f"1. [unsaved] {BOX}"]
        assert again.head.value == 2
    with pytest.warns(UserWarning, match="unsaved corrections are left out: 1"):
        assert read_corrections("mine.jsonl", missing_ok=True) == []
    widget.discard.click()
    assert widget.head.value == 1
    assert not list(Path().glob("*mine*"))


def test_a_change_that_is_changed_back_leaves_nothing_unsaved(editor):
    widget = editor()
    widget.head.value = 2
    widget.head.value = 1
    assert captions(widget.sentence) == [f"1. {BOX}"]


def test_a_removed_tree_can_be_put_back(editor):
    write_trees([OTHER], "mine.jsonl")
    widget = editor("")
    for _ in range(2):
        widget.remove.click()
    assert not Path("mine.jsonl").exists()
    widget.save.click()
    assert read_trees("mine.jsonl")[0].bunsetsu == OTHER.bunsetsu


def test_crossing_arcs_are_named_and_not_saved(editor):
    widget = editor()
    widget.head.value = 2
    widget.bunsetsu.value = 1
    widget.head.value = 3
    widget.save.click()
    assert "the arcs of bunsetsu 1 and 2 cross" in widget.message.value
    assert not Path("mine.jsonl").exists()
    assert editor().head.value == 2


def test_saving_copies_the_other_lines_as_they_are(editor):
    annotated = json.dumps(json.loads(format_tree(OTHER)) | {"note": "mine"})
    lines = [annotated, format_tree(INVALID).strip()]
    Path("real.jsonl").write_bytes("\r\n\r\n".join(lines).encode("utf-8-sig"))
    Path("mine.jsonl").symlink_to("real.jsonl")
    editor().save.click()
    *kept, added = Path("real.jsonl").read_text(encoding="utf-8").splitlines()
    assert kept == lines
    assert json.loads(added)["text"] == BOX


def test_an_invalid_tree_stops_the_reading_until_the_widget_mends_it(editor):
    write_trees([OTHER, INVALID], "mine.jsonl")
    with pytest.raises(NrlibError, match=r"mine\.jsonl, tree 2 \('差を求めよ。'\): .* needs a head to its right"):
        read_corrections("mine.jsonl")
    widget = editor("差を求めよ。")
    assert captions(widget.sentence)[0] == "1. [invalid] 差を求めよ。"
    widget.save.click()
    assert len(read_corrections(".")) == 2


def test_a_missing_or_empty_file_is_named():
    with pytest.raises(NrlibError, match=r"there is no file mine\.jsonl"):
        read_corrections("mine.jsonl")
    Path("mine.jsonl").touch()
    with pytest.raises(NrlibError, match=r"mine\.jsonl holds no tree"):
        read_corrections("mine.jsonl")


@pytest.mark.parametrize(("path", "cause"), [("mine.jsonl", "line 1: not JSON"), ("mine.txt", ".jsonl or .knp")])
def test_a_file_that_cannot_be_read_is_left_alone_and_the_correction_kept(editor, path, cause):
    Path(path).write_text("my notes")
    widget = editor(path=path)
    assert cause in widget.message.value
    widget.head.value = 2
    widget.save.click()
    assert cause in widget.message.value and "Saved." not in widget.message.value
    assert Path(path).read_text() == "my notes"
    assert editor(path=path).head.value == 2


def test_a_correction_that_cannot_be_written_stays_on_screen(editor):
    Path("file").touch()
    widget = editor(path="file/mine.jsonl")
    widget.head.value = 2
    widget.save.click()
    assert "cannot write file/mine.jsonl" in widget.message.value
    assert widget.head.value == 2


@pytest.mark.parametrize(
    ("text", "markup"),
    [
        (r"\textbf{和}を求めよ。% 注", "latex"),
        ("<p><b>和</b>を求めよ。</p>", "html"),
        ("# **和**を求めよ。", "markdown"),
    ],
)
def test_pasted_markup_is_recognised_and_can_be_overruled(editor, text, markup):
    widget = editor(text)
    assert f"Read as {markup}" in widget.message.value
    assert captions(widget.sentence) == ["1. 和を求めよ。"]
    widget.markup.value = "lines"
    assert widget.sentence.value == text


@pytest.mark.parametrize(
    ("text", "cause"), [("あ" * 100_001, "100,000 characters"), ("$a$，" * 600, "up to 500")], ids=["text", "tree"]
)
def test_too_much_text_gets_a_message(editor, text, cause):
    widget = editor(text)
    assert cause in widget.message.value
    assert widget.save.disabled
    paste(widget, "以上。")
    assert widget.join.disabled and not widget.save.disabled
