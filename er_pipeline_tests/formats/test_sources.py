import pytest

from er_pipeline.errors import InputError
from er_pipeline.formats.sources import content_hash, read_records
from er_pipeline.settings.model import SourceSettings


@pytest.fixture
def read(tmp_path):
    def read(files, **options):
        for name, text in files.items():
            (tmp_path / f"{name}.csv").write_text(text, encoding="utf-8")
        return read_records({name: SourceSettings(path=f"{name}.csv", **options) for name in files}, tmp_path)

    return read


def by_id(raw, column):
    return dict(
        zip(raw.records.record_id.to_pylist(), raw.cells[column].take(raw.records.row).to_pylist(), strict=True)
    )


@pytest.mark.parametrize(
    "ids", [["2", "9", "10"], ["07", "7", "10"], ["9", "10", "100000000000000000000", "A1", "a"], ["a10", "a9", "b"]]
)
def test_records_are_ordered_by_id_with_numbers_by_value(read, ids):
    raw = read({"a": "ID,name\n" + "".join(f"{id},n{id}\n" for id in reversed(ids))}, id="id")
    assert list(by_id(raw, "name").items()) == [(id, f"n{id}") for id in ids]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,name\n5,a\n1,b\n\n5 ,c\n1,d\n", 'line 5: id "5" is also on line 2'),
        ("id,name\n1,a\n ,b\n", 'line 3: the id column "id" is empty'),
        ("idd,name\n1,a\n", 'no column "id". Did you mean "idd"'),
        ("id,name\n", "a.csv has column names but no records"),
    ],
)
def test_unusable_ids_are_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read({"a": text}, id="id")


def test_hashed_ids_survive_sorting_and_other_columns(read):
    one = read({"a": "name,city,note\nAnn,York,x\nBo,,y\nAnn,York,z\n"}, identified_by=("name", "city"))
    other = read({"b": "note,CITY,Name\nz,York,Ann\nx,York, Ann\ny,,Bo\n"}, identified_by=("city", "name"))
    assert by_id(one, "note") == by_id(other, "note")
    assert (one.records.draw == other.records.draw).all()
    assert len(by_id(one, "note")) == 3


def test_hashed_ids_follow_the_recipe_that_existing_projects_rely_on(read):
    def mix(number):
        number = (number + 0x9E3779B97F4A7C15) % 2**64
        for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1):
            number = (number ^ number >> shift) * factor % 2**64
        return number

    def text_hash(text):
        state = 0xCBF29CE484222325
        for byte in text.encode():
            state = (state ^ byte) * 0x100000001B3 % 2**64
        return mix(state)

    row = (mix(text_hash("Zoë") ^ text_hash("name")) + mix(text_hash("York") ^ text_hash("city"))) % 2**64
    raw = read({"a": "Name,city,fax\n" + "Zoë,York,\n" * 2})
    assert raw.records.record_id.to_pylist() == [f"r{row:016x}", f"r{row:016x}-2"]


def test_sources_line_up_whatever_the_case_and_order_of_their_columns(read):
    raw = read({"shop": "id,Name\n1,Ann\n", "crm": "NAME,city,ID\nBo,York,2\nAl,Hull,1\n"}, id="id", reference=True)
    assert raw.cells.to_pydict() == {"id": ["1", "2", "1"], "Name": ["Ann", "Bo", "Al"], "city": [None, "York", "Hull"]}
    assert [(source.name, source.duplicate_free) for source in raw.sources] == [("crm", True), ("shop", True)]
    assert (raw.records.source.tolist(), raw.records.row.tolist()) == ([0, 0, 1], [2, 1, 0])
    assert len(set(raw.records.draw)) == 3


def test_the_content_hash_follows_the_bytes(tmp_path):
    sources = {"a": SourceSettings(path="a.csv")}
    with pytest.raises(InputError, match="does not exist"):
        content_hash(sources, tmp_path)
    hashes = []
    for text in "x", "y", "x":
        (tmp_path / "a.csv").write_text(text)
        hashes.append(content_hash(sources, tmp_path))
    assert hashes[0] == hashes[2] != hashes[1]
