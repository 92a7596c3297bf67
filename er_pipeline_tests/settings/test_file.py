import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from er_pipeline.errors import InputError
from er_pipeline.settings.file import load_settings, update_settings, write_settings
from er_pipeline.settings.model import Settings
from er_pipeline.settings.reference import COMMAND, reference

PLAIN = {
    "sources": {"crm": {"path": "crm.csv", "id": "id"}},
    "fields": {"name": {"type": "person_name", "role": "full_name"}, "loaded": {"type": "ignore"}},
}
RULES = [
    {"rule": "exact", "fields": ["name"], "then": [{"rule": "qgrams", "fields": ["name"], "q": 4}]},
    {"rule": "soundex", "fields": ["name"]},
]
BY_HAND = """\
# Mine.
[sources.crm]
path = 'crm.csv'  # the export
reference = false

[fields]
name = { type = "person_name" }  # checked
"""


def made(**changes):
    return Settings.model_validate(PLAIN | changes)


def test_the_first_file_explains_itself_and_loads(tmp_path):
    write_settings(tmp_path, made(), {"loaded": "a timestamp"})
    text = (tmp_path / "er.toml").read_text()
    assert re.search(r'^loaded += { type = "ignore" } +# a timestamp$', text, re.MULTILINE)
    assert "\nformat = 1\n" in text
    assert load_settings(tmp_path) == made()


def test_a_default_that_is_uncommented_changes_nothing(tmp_path):
    write_settings(tmp_path, made(), {})
    path = tmp_path / "er.toml"
    text, count = re.subn(r"^# (\w+ = (?!\[?\.\.\.).*)$", r"\1", path.read_text(), flags=re.MULTILINE)
    path.write_text(text)
    assert count > 3
    assert load_settings(tmp_path) == made()


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.text(), st.text(), st.text())
def test_any_name_and_note_survive(tmp_path_factory, first, second, note):
    folder = tmp_path_factory.mktemp("project")
    one = made(sources={first: {"path": note}}, fields={first: {"type": "text", "missing": [note]}})
    write_settings(folder, one, {first: note})
    assert load_settings(folder) == one
    two = made(sources={first: {"path": second}, second: {"path": note}}, fields={second: {"type": "phone"}})
    update_settings(folder, two, {second: note})
    assert load_settings(folder) == two


def test_nested_rules_are_written_added_and_removed(tmp_path):
    ruled = made(blocking={"rules": RULES, "keep_automatic": True})
    write_settings(tmp_path, ruled, {})
    assert load_settings(tmp_path) == ruled
    for wanted in made(), ruled, made(blocking={"rules": RULES[1:]}):
        update_settings(tmp_path, wanted)
        assert load_settings(tmp_path) == wanted


@pytest.mark.parametrize(
    "text",
    [
        BY_HAND,
        '# Mine.\nsources.crm.path = "crm.csv"\nfields.name.type = "person_name"\n',
        '# Mine.\nsources = { crm = { path = "crm.csv" } }\nfields = { name = { type = "text" } }\n',
        '# Mine.\n[fields.name]\ntype = "text"\n[sources.crm]\npath = "crm.csv"\n[fields.other]\ntype = "text"\n',
    ],
)
def test_any_layout_can_be_updated(tmp_path, text):
    (tmp_path / "er.toml").write_text(text)
    wanted = made(sources=PLAIN["sources"] | {"web": {"path": "web.csv"}}, output={"ids_only": True})
    update_settings(tmp_path, wanted, {"loaded": "a timestamp"})
    assert load_settings(tmp_path) == wanted
    assert (tmp_path / "er.toml").read_text().startswith("# Mine.\n")


def test_an_update_touches_only_what_differs(tmp_path):
    (tmp_path / "er.toml").write_text(BY_HAND)
    update_settings(tmp_path, made(sources={"crm": {"path": "june.csv"}}, fields={"name": {"type": "person_name"}}))
    assert (tmp_path / "er.toml").read_text() == BY_HAND.replace("'crm.csv'", '"june.csv"')


def test_a_file_saved_on_windows_loads(tmp_path):
    (tmp_path / "er.toml").write_text(BY_HAND, encoding="utf-8-sig", newline="\r\n")
    assert load_settings(tmp_path).sources["crm"].path == "crm.csv"
    (tmp_path / "er.toml").write_text(BY_HAND, encoding="utf-16")
    with pytest.raises(InputError, match="UTF-8"):
        load_settings(tmp_path)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("path", "pth", 'line 3: sources.crm.pth is not a setting. Did you mean "path"?'),
        ('"person_name"', '"persn"', 'line 7: fields.name.type = "persn" is not known. Did you mean "person_name"?'),
        ("[fields]", "[feilds]", 'line 6: feilds is not a setting. Did you mean "fields"?'),
        ("reference = false", "lean = 0.4", "It belongs under [clustering]."),
        ("false", '"maybe"', 'line 4: sources.crm.reference = "maybe" should be true or false.'),
        ('{ type = "person_name" }', '"phone"', "should be a table of settings, such as { type = ... }."),
        ('type = "person_name"', "", "line 7: fields.name.type is missing."),
        (" }", ", day_first = true }", 'line 7: fields.name: day_first has no effect on the type "person_name"'),
        ("'crm.csv'", "crm.csv", "line 3: this is not valid TOML"),
        ("'crm.csv'", r'"C:\data\crm.csv"', "forward slashes"),
        ("'crm.csv'", "“crm.csv”", "straight quotes"),
        ("# Mine.", "format = 99\nnovelty = 1", "Upgrade er-pipeline."),
        ("# Mine.", "[clustering]\nlean = 30", "line 2: clustering.lean: 30 is not a probability above 0 and below 1"),
        (
            "# Mine.",
            '[[blocking.rules]]\nrule = "exact"\nfields = ["a"]\n'
            '[[blocking.rules.then]]\nrule = "sondex"\nfields = ["a"]',
            'line 5: blocking.rules[1].then[1].rule = "sondex" is not known. Did you mean "soundex"?',
        ),
    ],
)
def test_a_mistake_is_named_once_with_its_place(tmp_path, old, new, message):
    (tmp_path / "er.toml").write_text(BY_HAND.replace(old, new), encoding="utf-8")
    with pytest.raises(InputError, match=re.escape(message)) as caught:
        load_settings(tmp_path)
    assert str(caught.value).count("er.toml") == 1


def test_a_missing_project_says_how_to_start(tmp_path):
    with pytest.raises(InputError, match="er init"):
        load_settings(tmp_path)


def test_the_reference_page_is_current():
    page = Path(__file__).parents[2] / "docs" / "settings.md"
    assert page.read_text(encoding="utf-8") == reference(), f"Run: {COMMAND}"
