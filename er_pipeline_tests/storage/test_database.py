import duckdb
import pytest

from er_pipeline.storage.database import reading, replace_with_temporary, writing


def write(path, number, **options):
    with writing(path, **options) as connection:
        connection.execute("CREATE TABLE t AS SELECT ? AS n", [number])


def read(path):
    with reading(path) as connection:
        return connection.sql("FROM t").fetchall()[0][0]


def fail():
    raise RuntimeError


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    write(tmp_path / "a.duckdb", 1)
    with pytest.raises(RuntimeError), writing(tmp_path / "a.duckdb"):
        fail()
    assert read(tmp_path / "a.duckdb") == 1
    assert [path.name for path in tmp_path.iterdir()] == ["a.duckdb"]


def test_a_rename_interrupted_after_the_hook_can_be_finished(tmp_path):
    path = tmp_path / "a.duckdb"
    write(path, 1)
    with pytest.raises(RuntimeError):
        write(path, 2, before_rename=fail)
    assert read(path) == 1
    replace_with_temporary(path)
    assert read(path) == 2


def test_an_open_reader_neither_blocks_a_write_nor_hides_it(tmp_path):
    path = tmp_path / "a.duckdb"
    write(path, 1)
    with reading(path):
        write(path, 2)
        assert read(path) == 2


def test_nothing_passes_from_one_file_to_the_next(tmp_path):
    path = tmp_path / "a.duckdb"
    write(path, 1, compress=False)
    with reading(path) as connection:
        connection.execute("CREATE TEMP VIEW t AS SELECT 2")
    assert read(path) == 1
    duckdb.connect(path).close()  # fails if the file is still attached
    with writing(path) as connection:
        assert connection.sql("SELECT current_setting('force_compression')").fetchall() == [("auto",)]
