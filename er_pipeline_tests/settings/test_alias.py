import re

import pytest

from er_pipeline.errors import InputError
from er_pipeline.settings.alias import AliasSettings
from er_pipeline.settings.file import load_settings, update_settings, write_settings
from er_pipeline_tests.settings.test_file import BY_HAND, made


def test_uncommenting_the_heading_turns_alias_on(tmp_path):
    write_settings(tmp_path, made(), {})
    path = tmp_path / "er.toml"
    assert "tree, naive_bayes, svm" in path.read_text()
    path.write_text(path.read_text().replace("# [model.alias]", "[model.alias]"))
    assert load_settings(tmp_path) == made(model={"alias": AliasSettings()})


def test_the_section_is_written_changed_and_removed(tmp_path):
    plain, chosen = made(model={"alias": {}}), made(model={"alias": {"classifier": "svm", "k": 3}})
    write_settings(tmp_path, plain, {})
    assert load_settings(tmp_path) == plain
    for wanted in chosen, plain, made(), plain, made(), chosen:
        update_settings(tmp_path, wanted)
        assert load_settings(tmp_path) == wanted


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ('[model.alias]\nclassifier = "trees"', 'line 9: model.alias.classifier = "trees" is not known. Did you mean'),
        ("[model.alias]\nsise = 3", 'Did you mean "size"?'),
        ("[model.alias]\nsize = 0", "model.alias.size = 0 should be greater"),
        ('[model]\nclassifier = "svm"', "It belongs under [model.alias]."),
        ('[alias]\nclassifier = "svm"', "Its heading is [model.alias]."),
        ('[model]\nalias = "svm"', "Write the heading [model.alias]"),
    ],
)
def test_mistakes_are_explained(tmp_path, lines, message):
    (tmp_path / "er.toml").write_text(BY_HAND + lines)
    with pytest.raises(InputError, match=re.escape(message)):
        load_settings(tmp_path)
