"""Notebook 15 never loses a correction."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from nrlib.parsing import Sentence, TextParser, read_trees, write_trees

BOX = "赤い箱のふたを開ける。"  # the parser's heads are 1, 2, 3
SUM = "和と差を求めよ。"
FILE = "runs/corrections.jsonl"  # the notebook's default


class Editor:
    """The widget as a reader uses it. Each step waits until its result is on the page."""

    def __init__(self, lab):
        self.lab = lab
        self.widget = lab.explorer

    def menu(self, name):
        return self.widget.get_by_label(name, exact=True)

    def chosen(self, name):
        return self.menu(name).locator("option:checked")

    def press(self, name):
        self.widget.get_by_role("button", name=name, exact=True).click()

    def paste(self, text, first_sentence):
        self.menu("Text").fill(text)
        self.press("Parse")
        expect(self.chosen("Sentence")).to_contain_text(first_sentence)

    def choose(self, name, option):
        self.lab.changes_picture(lambda: self.menu(name).select_option(label=option))

    def save(self):
        self.press("Save this tree")
        expect(self.chosen("Sentence")).to_contain_text("[saved]")


@pytest.fixture
def open_editor(lab):
    """The widget alone, which starts far sooner than the whole notebook."""

    def open_(path=FILE):
        imports = "import os\nfrom nrlib.parsing import TextParser\nfrom nrlib.viz import explore_text"
        home = "os.environ['HOME'] = os.environ['USERPROFILE'] = os.path.abspath('home')"
        lab.open(imports, home, f"explore_text(TextParser.load(), '例を示す。', {path!r})")
        return Editor(lab)

    return open_


def test_saved_and_unsaved_trees_are_there_after_a_restart_and_one_can_be_removed(lab, open_editor):
    editor = open_editor()
    editor.paste(BOX + SUM, BOX)
    editor.choose("Head", "3. ふたを")
    editor.save()
    editor.choose("Sentence", f"2. {SUM}")
    editor.choose("Head", "3. 求めよ。")

    lab.restart()
    editor.paste(BOX + SUM, f"1. [saved] {BOX}")
    expect(editor.chosen("Head")).to_have_text("3. ふたを")
    editor.choose("Bunsetsu", "2. 箱の")
    editor.choose("Label", "P")
    editor.save()
    editor.choose("Sentence", f"2. [unsaved] {SUM}")
    editor.save()
    box, sum_ = read_trees(FILE)
    assert (box.heads, box.bunsetsu[1].label, sum_.heads) == ([2, 2, 3, -1], "P", [2, 2, -1])

    editor.press("Remove from file")
    expect(editor.widget).to_contain_text("Removed")
    assert read_trees(FILE) == [box]


def test_editing_the_text_keeps_an_unsaved_correction_and_save_stores_the_tree_on_screen(open_editor):
    editor = open_editor()
    editor.paste(BOX, BOX)
    editor.choose("Head", "3. ふたを")
    editor.menu("Text").fill(SUM)
    editor.save()  # straight from the box
    assert [(tree.text, tree.heads) for tree in read_trees(FILE)] == [(BOX, [2, 2, 3, -1])]

    editor.choose("Head", "4. 開ける。")
    editor.paste(SUM, SUM)
    expect(editor.widget).to_contain_text("Unsaved: 1")
    editor.choose("Sentence", f"2. [unsaved] {BOX}")
    editor.save()
    assert [(tree.text, tree.heads) for tree in read_trees(FILE)] == [(BOX, [3, 2, 3, -1])]


def test_a_file_in_the_home_folder_keeps_its_earlier_trees(open_editor):
    editor = open_editor("~/mine.jsonl")
    for text in (BOX, SUM):
        editor.paste(text, text)
        editor.save()
    assert [tree.text for tree in read_trees("home/mine.jsonl")] == [BOX, SUM]


def test_a_cut_is_corrected_by_a_split_and_a_join(lab, open_editor):
    editor = open_editor()
    editor.paste(BOX, BOX)
    lab.changes_picture(lambda: editor.press("Join with the next"))
    expect(editor.chosen("Bunsetsu")).to_have_text("1. 赤い箱の")
    editor.menu("Split at").select_option(label="赤い箱 | の")
    lab.changes_picture(lambda: editor.press("Split"))
    editor.save()
    assert read_trees(FILE)[0].bunsetsu == Sentence.from_chunks(["赤い箱", "の", "ふたを", "開ける。"]).bunsetsu


def test_pasted_latex_is_recognised_a_long_tree_scrolls_and_text_stays_text(lab, open_editor):
    editor = open_editor()
    editor.paste("\\begin{document}\n\\textbf{和}と差を求めよ。% 注\n\\end{document}", f"1. {SUM}")
    expect(editor.widget).to_contain_text("Read as latex")

    editor.paste("赤い箱と" * 20 + "ふたを開ける。", "1. 赤い箱と")
    lab.assert_scrolls(editor.widget.locator("img"))

    editor.menu("Read as").select_option("lines")
    editor.paste("<img src=x onerror=window.attacked=1>を解け。", "1. <img src=x")


def test_the_notebook_learns_every_saved_tree_or_says_why_not(parser, lab):
    parser.save("runs/my_parser")
    model = Path("runs/my_parser/text_parser.safetensors")
    earlier = model.stat().st_mtime_ns, model.read_bytes()
    lab.open_course("15")
    expect(lab.page.locator(".jp-OutputArea", has_text="No tree is saved")).to_have_count(1)

    editor = Editor(lab)
    long = "赤い箱のふたと，" * 50 + "鍵を開ける。"
    for text in (BOX, long):
        editor.paste(text, text[:20])
        editor.save()
    assert lab.run_all() == ""
    expect(lab.page.locator(".jp-OutputArea", has_text="of 2 corrected trees")).to_have_count(1)
    assert (model.stat().st_mtime_ns, model.read_bytes()) == earlier  # this was a smoke run

    lab.set_parameter("profile", "laptop")
    lab.set_parameter("steps", 2)
    lab.set_parameter("count", 20)
    assert lab.run_all() == ""
    assert model.read_bytes() != earlier[1]
    assert TextParser.load(model).parse(SUM)

    invalid = Sentence.from_chunks(["差を", "求めよ。"]).with_arcs([0, -1], "DD")
    write_trees([*read_trees(FILE), invalid], FILE)
    assert "corrections.jsonl, tree 3 ('差を求めよ。')" in lab.run_all()
    expect(editor.menu("Sentence")).to_contain_text("[invalid] 差を求めよ。")

    lab.set_parameter("corrections", "misspelt.jsonl")
    assert "there is no file misspelt.jsonl" in lab.run_all()
