import pytest

from attentionrank.errors import InputError
from attentionrank_worker.teaching.examples_file import _rows


def test_a_misspelt_facet_column_is_named_and_a_column_of_notes_is_not(tmp_path):
    (file := tmp_path / "examples.csv").write_text(
        "id,topics,cusine,notes\n1,Baking,Thai,Checked\n"
    )
    with pytest.raises(InputError, match="Rename that column to cuisine"):
        list(_rows(file, ["topics", "cuisine", "course"]))
    assert len(list(_rows(file, ["topics", "course"]))) == 1
