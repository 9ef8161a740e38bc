import pandas as pd

from nrlib.viz import text_table


def test_a_missing_value_is_blank_and_a_count_stays_whole():
    table = pd.DataFrame({"share": [1.5, None], "count": pd.array([None, 3235]), "text": ["$a<b$", None]})
    assert repr(text_table(table)).splitlines() == ["share|count|text", "1.5||$a<b$", "|3235|"]
    assert text_table(table)._repr_html_().count("<td></td>") == 3
