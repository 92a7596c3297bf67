"""Skipping, loading and dropping, on a pipeline small enough to follow by eye."""

import weakref
from contextlib import closing
from dataclasses import dataclass

import numpy as np
import pytest

from er_pipeline.arrays import Ints
from er_pipeline.errors import InputError
from er_pipeline.orchestration.code_version import code_version
from er_pipeline.orchestration.previews import preview
from er_pipeline.orchestration.stages import Pipeline
from er_pipeline.orchestration.workbench import Workbench
from er_pipeline.settings.clustering import ClusteringSettings
from er_pipeline.settings.model import OutputSettings, Settings, SourceSettings
from er_pipeline.storage.assets import asset_path, load_asset
from er_pipeline.storage.tables import Table


@dataclass(frozen=True)
class Numbers(Table):
    number: Ints


@dataclass(frozen=True)
class Value:
    numbers: Numbers


def value(number):
    return Value(Numbers(np.array([number]).ravel()))


TOY = Pipeline()


@TOY.asset("")
def first(clustering) -> Value:
    return value(round(clustering.lean * 10))


@TOY.asset("", name="second", when=lambda settings: not settings.output.ids_only)
def doubled(first) -> Value:
    return value(first.numbers.number * 2)


@TOY.asset("", name="second", when=lambda settings: settings.output.ids_only)
def negated(first) -> Value:
    return value(-first.numbers.number)


@TOY.asset("")
def third(first, second) -> Value:
    return value(first.numbers.number + second.numbers.number)


def bench(folder, threshold=0.1, ids_only=False):
    settings = Settings(
        sources={"a": SourceSettings(path="a.csv")},
        fields={},
        clustering=ClusteringSettings(lean=threshold),
        output=OutputSettings(ids_only=ids_only),
    )
    return closing(Workbench(TOY, settings, folder, {}))


def run(folder, selected=("first", "second", "third"), **settings):
    with bench(folder, **settings) as work:
        return [name for name in selected if work.materialize(name, selected).reason]


def total(folder):
    return load_asset(asset_path(folder, "third"), Value).numbers.number.item()


def test_a_setting_switches_a_stage_and_rebuilds_only_what_follows(tmp_path):
    assert (run(tmp_path), total(tmp_path)) == (["first", "second", "third"], 3)
    assert run(tmp_path) == []
    assert (run(tmp_path, ids_only=True), total(tmp_path)) == (["second", "third"], 0)


def test_a_skipped_asset_is_not_loaded_and_a_finished_one_is_let_go(tmp_path):
    run(tmp_path, ["first"])
    with bench(tmp_path) as work:
        work.materialize("first", TOY.names)
        assert not work.values
        work.materialize("second", TOY.names)
        held = [weakref.ref(kept) for kept in work.values.values()]
        work.materialize("third", TOY.names)
        work.writer.shutdown()
        assert [reference() for reference in held] == [None, None]


def test_missing_inputs_are_named(tmp_path):
    with pytest.raises(InputError, match="Materialise first, second first"):
        run(tmp_path, ["third"])


def test_inputs_from_different_runs_are_refused(tmp_path):
    run(tmp_path)
    run(tmp_path, ["first"], threshold=0.2)
    with pytest.raises(InputError, match=r"different runs\. Materialise second first"):
        run(tmp_path, ["third"], threshold=0.2)
    assert total(tmp_path) == 3


def test_inputs_that_lag_together_are_used(tmp_path):
    run(tmp_path, ["first", "second"])
    assert (run(tmp_path, ["third"], threshold=0.2), total(tmp_path)) == (["third"], 3)


def test_an_input_made_by_other_code_is_refused(tmp_path):
    run(tmp_path)
    with pytest.raises(InputError, match="second was built by another version"):
        run(tmp_path, ["third"], ids_only=True)


def test_a_file_that_cannot_be_written_fails_the_run(tmp_path):
    (tmp_path / "assets").write_text("in the way")
    with pytest.raises(FileExistsError):
        run(tmp_path)


def test_the_code_version_follows_imports_and_data_files_and_nothing_else(tmp_path):
    def stage():
        from er_pipeline.blocking import tables

        return tables

    def version(words, unrelated):
        package = tmp_path / f"{words}-{unrelated}"
        files = {"blocking/a.py": "from er_pipeline.names import b", "names/words.txt": words, "cli/c.py": unrelated}
        for name, text in files.items():
            (package / name).parent.mkdir(parents=True)
            (package / name).write_text(text)
        return code_version(stage, package)

    assert version("ann", "1") == version("ann", "2") != version("bo", "1")


def test_a_preview_shows_markup_as_text():
    import pyarrow as pa
    from markdown_it import MarkdownIt

    cells = ["![x](http://a.example/x.png)", "<b>Ann</b> `` *Lee*", "a|b\\|c\nd", None]
    html = MarkdownIt("commonmark").enable("table").render(preview(pa.table({"# name": cells})))
    assert html.count("<td>") == len(cells)
    assert "<code>![x](http://a.example/x.png)</code>" in html
    assert "<code>&lt;b&gt;Ann&lt;/b&gt; `` *Lee*</code>" in html
    assert "<code>a¦b\\¦c d</code>" in html
