import tomlkit
from hypothesis import given, settings
from hypothesis import strategies as st

from er_pipeline.errors import InputError
from er_pipeline.settings.file import load_settings
from er_pipeline.settings.model import Settings
from er_pipeline.settings.schema import keys_of

SCALARS = st.booleans() | st.integers(-2, 2**40) | st.floats() | st.text("ab .", max_size=3) | st.dates()
VALUES = st.recursive(
    SCALARS, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("k"), inner), max_leaves=3
)


def places(model, path=()):
    """Every key outside the lists of tables, and a misspelt one in each table."""
    yield (*path, "misspelt")
    for key in keys_of(model).values():
        yield (*path, key.name)
        if key.section and not key.is_list:
            yield from places(key.section, (*path, key.name, *["a"] * key.by_name))


def loaded(folder, text):
    (folder / "er.toml").write_text(text, encoding="utf-8")
    try:
        return load_settings(folder)
    except InputError as error:
        return str(error)


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.sampled_from(list(places(Settings))), VALUES)
def test_any_value_loads_or_is_refused_by_its_key(tmp_path_factory, place, value):
    document = table = {"sources": {"a": {"path": "a.csv"}}, "fields": {"a": {"type": "text"}}}
    for step in place[:-1]:
        table = table.setdefault(step, {})
    table[place[-1]] = value
    result = loaded(tmp_path_factory.getbasetemp(), tomlkit.dumps(document))
    assert isinstance(result, Settings) or place[-1] in result.partition("er.toml")[2]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.integers(0, 70), st.integers(0, 3), st.text("[]{}=.,\"'#\\\n\r a1“", max_size=3))
def test_any_slip_of_the_hand_loads_or_is_refused_with_its_place(tmp_path_factory, at, lost, typed):
    text = '[sources.a]\npath = "a.csv"\n[fields]\nname = { type = "text" }\n'
    result = loaded(tmp_path_factory.getbasetemp(), text[:at] + typed + text[at + lost :])
    assert isinstance(result, Settings) or "er.toml, line" in result or "is missing" in result
