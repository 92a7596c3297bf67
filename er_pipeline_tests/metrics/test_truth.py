import pytest

from er_pipeline.errors import InputError
from er_pipeline.formats.sources import read_records
from er_pipeline.metrics.truth import read_truth
from er_pipeline.settings.model import SourceSettings


@pytest.fixture
def truth(tmp_path):
    """Reads a truth for the records a:1, a:2, b:1 and b:3."""
    (tmp_path / "a.csv").write_text("id,name\n2,Bo\n1,Ann\n")
    (tmp_path / "b.csv").write_text("id,name\n1,Bo\n3,Al\n")
    raw = read_records({name: SourceSettings(path=f"{name}.csv", id="id") for name in "ab"}, tmp_path)

    def truth(text):
        (tmp_path / "truth.csv").write_text(text)
        return read_truth(tmp_path / "truth.csv", raw).tolist()

    return truth


@pytest.mark.parametrize(
    "text",
    [
        "source,id,entity\na,2,x\nb,1,x\nb,3,y\n",
        "ID;Entity\n2;x\nb:1; x\n3;y\na:1;\n",
        "entity_id,source,record_id\n7,a,2\n7,b,1\n8,b,3\n8,b,3\n",
        "id,entity,source\n2,x,web\nb:1,x,web\n3,y,fair\n",
    ],
)
def test_a_truth_may_cover_some_records(truth, text):
    assert truth(text) == [-1, 0, 0, 1]


def test_ids_that_no_record_has_are_reported(truth, caplog):
    assert truth("id,entity\n2,x\n99,x\n") == [-1, 0, -1, -1]
    assert '"99"' in caplog.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,entity\n2,x\n1,x\n", 'line 3: several sources have the id "1"'),
        ("id,entity\n2,x\n3,x\n2,y\n", 'line 4: id "2" is in entity "y", but on line 2 in "x"'),
        ("id,entity\n98,x\n99,x\n", "names none of the project's records"),
        ("id,entty\n2,x\n", 'no column "entity". Did you mean "entty"'),
        ("id,entity\n2,\n3,\n", "gives no record an entity"),
        ("id,entity\n", "no records"),
    ],
)
def test_an_unusable_truth_is_refused(truth, text, message):
    with pytest.raises(InputError, match=message):
        truth(text)
