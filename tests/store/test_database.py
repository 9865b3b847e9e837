"""The store's own layer over SQLite."""

import pytest

from hutch_ls.store.database import Database


@pytest.mark.parametrize("is_draft", [True, False])
def test_any_number_of_rows_is_inserted_whole_and_in_order(tmp_path, is_draft):
    database = Database(str(tmp_path / "any.db"), is_draft=is_draft)
    database.begin_writing()
    database.run("CREATE TABLE rows (number, data)")
    for count in range(150):
        rows = [(number, b"%d" % number) for number in range(count)]
        database.insert_many("INSERT INTO rows", rows)
        assert database.run("SELECT * FROM rows ORDER BY rowid").fetchall() == rows
        database.run("DELETE FROM rows")
    database.close()
