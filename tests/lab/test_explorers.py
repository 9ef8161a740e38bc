"""Each explorer in a real JupyterLab."""

from pathlib import Path

from playwright.sync_api import expect

MARKUP = "<script>window.attacked=1</script><img src=x onerror=window.attacked=1>"


def enter(box, text):
    box.fill(text)
    box.press("Enter")
    box.blur()


def test_03_answers_a_typed_problem(lab):
    explorer = lab.open_course("03")
    box = explorer.get_by_label("Problem")
    lab.changes_picture(lambda: enter(box, "a = 69 + 2, b = 5 - 6, c = 1 + 1, a ="))
    expect(explorer).to_contain_text("The answer is 71")
    lab.changes_picture(lambda: explorer.get_by_label("Model").select_option("format=2,length=2,setting=LM"))
    enter(box, MARKUP)
    expect(explorer).to_contain_text("unknown symbol '<'")


def test_06_steps_through_a_typed_problem(lab):
    explorer = lab.open_course("06")
    enter(explorer.get_by_label("Problem"), "q = p - 9, p = 4, q =")
    expect(explorer).to_contain_text("answer -5")
    expect(explorer).not_to_contain_text("q = 4 - 9")
    for _ in range(4):
        explorer.get_by_role("slider").press("ArrowRight")
    expect(explorer).to_contain_text("q = 4 - 9")
    enter(explorer.get_by_label("Problem"), MARKUP)
    expect(explorer).to_contain_text("unknown symbol '<'")


def test_13_steps_through_the_errors(lab):
    explorer = lab.open_course("13")
    lab.changes_picture(lambda: enter(explorer.get_by_label("Sentence"), "2"))
    lab.changes_picture(lambda: explorer.get_by_label("Show").select_option(index=3))


def test_a_long_tree_scrolls_in_13s_explorer_and_as_a_cells_value(lab):
    explorer = lab.open(
        "from nrlib.parsing import Sentence\ntree = Sentence.from_chunks(['定理の'] * 40)\ntree",
        "from nrlib.viz import explore_parses\nexplore_parses([tree], {}, {'long': [(0, 38)]})",
    )
    lab.assert_scrolls(lab.page.locator(".jp-RenderedImage img"))
    lab.assert_scrolls(explorer.locator("img"))


def test_14_finds_a_typed_formulas_neighbours_in_the_readers_own_runs(lab, nrlib):
    Path("mine.toml").write_text('notebook = "11"\nparameters.profile = "smoke"\ngrid.formulas = ["math", "exprbert"]')
    assert nrlib("sweep", "mine.toml")[0] == 0
    explorer = lab.open_course("14", "run = 'runs/mine'")
    table = explorer.locator("table")
    before = table.text_content()
    typed = explorer.get_by_label("Text", exact=True)
    enter(typed, f"点${MARKUP}$をとる。")
    expect(table).not_to_have_text(before)
    explorer.get_by_label("Context").select_option(label="solve the inequality ▢")
    expect(typed).to_have_value(f"不等式${MARKUP}$を解け。")
    enter(typed, MARKUP)
    expect(explorer).to_contain_text("has no formula")
