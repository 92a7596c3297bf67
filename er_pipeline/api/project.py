"""A method for each command."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn, Unpack

from er_pipeline.api.exports import EXPORTS
from er_pipeline.api.labels import record_labels
from er_pipeline.api.options import File, Options
from er_pipeline.api.summaries import Resolution, Summary, describe_run, describe_settings, describe_status
from er_pipeline.api.workspace import Workspace
from er_pipeline.entities.labelling import current_user
from er_pipeline.entities.results import Results
from er_pipeline.errors import InputError, did_you_mean
from er_pipeline.formats.reading import naming_failures, read_table
from er_pipeline.formats.writing import check_destination, write_table
from er_pipeline.progress import log
from er_pipeline.settings.model import Settings

if TYPE_CHECKING:
    from er_pipeline.api.matching import Matcher


class Project(Workspace):
    """The project in `folder`: by default the one that ER_PROJECT names, else ./er_project.

    A source is a path, or "NAME=FILE" to name, repoint or add one. Bad input raises `InputError`. No method answers
    from stale results: each brings them up to date first, but `match`, which reads the published run.
    """

    _loaded: Matcher | None = None

    def __repr__(self) -> str:
        return f"Project({str(self.folder)!r})"

    def init(self, *sources: File, **options: Unpack[Options]) -> Summary:
        """Profile the sources and write er.toml. In an existing project, change only what the arguments say."""
        with self._configured(sources, options) as configuration:
            return describe_settings(configuration.settings, self.folder)

    def run(self, *sources: File, out: File | None = None, **options: Unpack[Options]) -> Resolution:
        """Init if needed, bring the assets up to date, and return the results. `out` also writes them to a file."""
        with self.up_to_date(sources, options, out) as (settings, built):
            results = Results(self.folder)
            golden = None if settings.output.ids_only else results.golden()
            return Resolution(self._conclude(settings, built, out), results.clusters(), golden)

    def refresh(self, *sources: File, out: File | None = None, **options: Unpack[Options]) -> Summary:
        """Like `run`, but returns only the summary and leaves the results on disk."""
        with self.up_to_date(sources, options, out) as (settings, built):
            return self._conclude(settings, built, out)

    def status(self) -> Summary:
        """What is fresh or stale and why, and what was last published. Runs nothing and waits for no run."""
        return describe_status(self._settings(), self.folder)

    def evaluate(self, truth: File, *, by_component: bool = False) -> Summary:
        """Pairwise and B-cubed figures against a truth file, and where true pairs were lost."""
        from er_pipeline.api.evaluation import evaluate

        path = Path(truth).expanduser()
        with naming_failures(path):
            path.stat()
        with self.up_to_date() as (settings, _):
            return evaluate(settings, self.folder, path, by_component=by_component)

    def explain(self, record: str | int, other: str | int | None = None) -> Summary:
        """Why two records, each an `ID` or `SOURCE:ID`, are one entity or not; or what holds one's entity together."""
        from er_pipeline.api.explanation import explain

        with self.up_to_date() as (settings, _):
            return explain(settings, self.folder, [str(name) for name in (record, other) if name is not None])

    def match(self, records: Any) -> Any:
        """Each new record's entity in the published run, or None. Runs nothing, and keeps the run in memory.

        A dict gives a dict, a list of dicts a list, and a DataFrame or a path a DataFrame.
        """
        return self._matcher().match(records)

    def match_file(self, file: File, out: File) -> Summary:
        """Like `match`, but writes the answers and the file's own columns to `out`."""
        path, target = Path(file).expanduser(), Path(out).expanduser()
        check_destination(target, [path, *self._inputs(self._settings())])
        given = read_table(path)
        return self._matcher().write(given, path, target) | {"out": os.fspath(out)}

    def report(self, out: File, *, truth: File | None = None) -> Summary:
        """Write the quality report as one HTML page. With a `truth` file it also gives the accuracy."""
        from er_pipeline.api.report import check_page, write_report

        page, known = Path(out).expanduser(), None if truth is None else Path(truth).expanduser()
        check_page(page, self._inputs(self._settings()) + ([known] if known else []))
        if known:
            with naming_failures(known):
                known.stat()
        with self.up_to_date(until="quality_report") as (settings, _):
            write_report(settings, self.folder, page, known)
        return {"out": os.fspath(out)}

    def export(self, what: str, out: File, *, since: int | None = None) -> Summary:
        """Write a table of `er export` as CSV, Parquet or xlsx, by the extension of `out`. `since` is for "changes"."""
        if what not in EXPORTS:
            raise InputError(f'There is no table "{what}" to export. {did_you_mean(what, EXPORTS)}')
        if since is not None and what != "changes":
            raise InputError(f"--since goes with `er export changes` only. Leave it out to export {what}.")
        if what == "labels":  # no result of a run, and needed most when a run refuses them
            check_destination(Path(out).expanduser(), self._inputs(self._settings()))
            return self._write(what, out)
        with self.up_to_date(out=out):
            return self._write(what, out, **({} if since is None else {"since": since}))

    def label(self, left: str | int, right: str | int, verdict: str, *, who: str | None = None) -> Summary:
        """Judge two records, each an `ID` or `SOURCE:ID`: "same", "different", "unsure" or "withdraw"."""
        return record_labels(self._settings(), self.folder, (str(left), str(right), verdict), who or current_user())

    def label_from(self, file: File, *, who: str | None = None) -> Summary:
        """Record all of a file's judgements (left_id, right_id, verdict), or none."""
        return record_labels(self._settings(), self.folder, Path(file).expanduser(), who or current_user())

    def review(self, port: int = 0, on_ready: Callable[[Summary], object] = print) -> NoReturn:
        """Serve the labelling page on loopback until interrupted; port 0 is any free one. `on_ready` gets the URL."""
        from er_pipeline.api.sessions import open_session
        from er_pipeline.review.server import serve

        serve(self.folder, *open_session(self), port, lambda url: on_ready({"project": str(self.folder), "url": url}))

    def simulate(
        self,
        truth: File,
        labels: int,
        *,
        seed: int = 0,
        strategy: str | None = None,
        wrong: float = 0,
        out: File | None = None,
    ) -> Summary:
        """The learning curve when the truth answers, from no judgements. Leaves the judgements and results alone."""
        from er_pipeline.api.simulation import PLOTS, load_comparisons, write_curve
        from er_pipeline.tuning.simulation import simulate, simulation_settings

        path, settings = Path(truth).expanduser(), self._settings()
        with naming_failures(path):
            path.stat()
        simulation_settings(settings, labels, seed, strategy, wrong)  # refuses bad arguments before any work
        if out is not None:
            check_destination(Path(out).expanduser(), [path, *self._inputs(settings)], also=PLOTS)
        with self.up_to_date(until="pair_features") as (settings, _):
            loaded = load_comparisons(self.folder, path)
        result = simulate(*loaded, settings, labels, seed, strategy, wrong)
        if out is not None:
            write_curve(result, Path(out).expanduser())
        return result | {"out": out and os.fspath(out)}

    def tune(
        self,
        truth: File | None = None,
        *,
        budget: float = 20,
        calls: int = 40,
        seed: int = 0,
        automatic: bool = True,
        apply: bool = False,
    ) -> Summary:
        """Search for the blocking that finds the most true pairs within `budget` pairs per record. `apply` saves it."""
        from er_pipeline.api.tuning import tune

        return tune(self, truth, budget, calls, seed, automatic=automatic, apply=apply)

    def ui(self, port: int = 3000, on_ready: Callable[[Summary], object] = print) -> NoReturn:
        """Serve the Dagster UI and run its daemon, on loopback, until interrupted. `on_ready` gets the URL."""
        from er_pipeline.orchestration.ui import serve

        self._settings()
        serve(self.folder, port, lambda url: on_ready({"project": str(self.folder), "url": url}))

    def _matcher(self) -> Matcher:
        from er_pipeline.api.matching import Matcher

        if (loaded := self._loaded) is None or not loaded.is_current:
            self._settings()  # so that no lock is made where there is no project
            with self._lock():
                if (loaded := self._loaded) is None or not loaded.is_current:
                    self._loaded = loaded = Matcher(self._settings(), self.folder)
        return loaded

    def _conclude(self, settings: Settings, built: list[str], out: File | None) -> Summary:
        written = None if out is None else self._write("clusters", out)["out"]
        return describe_run(settings, self.folder, built) | {"out": written}

    def _write(self, what: str, out: File, **options: object) -> Summary:
        log.info("Writing %s", out)
        table = EXPORTS[what](self.folder, **options)
        write_table(table, Path(out).expanduser())
        return {"what": what, "rows": len(table), "out": os.fspath(out)}
