"""An asset's value in a DuckDB file: its tables, and one row in `_asset` for everything else."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import fields
from pathlib import Path
from typing import Any, get_type_hints

import duckdb
import pyarrow as pa
from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from er_pipeline.storage import database
from er_pipeline.storage.columns import WORD_BYTES, from_arrow, joined, to_arrow
from er_pipeline.storage.tables import Pieces, Table, pieces_of
from er_pipeline.storage.transfer import read_pieces

# A model may hold an infinite weight or a NaN, which plain JSON would turn into null.
KEEP_NON_FINITE = ConfigDict(ser_json_inf_nan="constants")
PAIR_TABLES = ("edges", "pairs")
BYTE_AT = f"""
    CREATE MACRO byte_at(words, i)
    AS ((words[i // {WORD_BYTES} + 1] >> (8 * (i % {WORD_BYTES}))::UBIGINT) & 255)::UTINYINT
"""


class Stamp(BaseModel, frozen=True):
    """What an asset was made from, and what the UI shows of it. It can be read without loading the asset."""

    fingerprint: str  # a hash of the next four
    code: str
    settings: dict[str, str]  # a hash per section of er.toml
    content: str  # a hash of what it read from outside the pipeline
    lineage: dict[str, str]  # the fingerprint of every asset upstream, however far
    rows: dict[str, int] = {}
    preview: str = ""
    pages: dict[str, str] = {}  # further Markdown, by title


def asset_path(folder: Path, name: str) -> Path:
    return folder / "assets" / f"{name}.duckdb"


def tables_of(value: Any) -> dict[str, Table | pa.Table]:
    """The fields of an asset's value that are tables."""
    parts = {field.name: getattr(value, field.name) for field in fields(value)}
    return {name: part for name, part in parts.items() if isinstance(part, Table | pa.Table)}


def save_asset(path: Path, value: Any, stamp: Stamp) -> None:
    """Replace `path`. Each table keeps its order, so a row's number is its `rowid`."""
    schemas = {}
    # Compressing takes longer than writing the plain bytes, and these files are only a cache.
    with database.writing(path, compress=False) as connection:
        connection.begin()
        for name, table in tables_of(value).items():
            for piece in pieces_of(table):
                arrow = to_arrow(piece) if isinstance(piece, Table) else piece
                if name in schemas:
                    connection.from_arrow(arrow).insert_into(database.quote(name))
                    continue
                # DuckDB renames columns that differ only in case, and has one type for Arrow's several kinds of text.
                schemas[name] = arrow.schema.serialize().to_pybytes().hex()
                connection.from_arrow(arrow).create(database.quote(name))
        types = get_type_hints(type(value))
        facts = {
            field.name: _adapter(types[field.name]).dump_json((getattr(value, field.name),)).decode()
            for field in fields(value)
            if field.name not in schemas
        }
        connection.execute(
            "CREATE TABLE _asset AS SELECT ? AS stamp, ? AS facts, ? AS schemas",
            [stamp.model_dump_json(), json.dumps(facts), json.dumps(schemas)],
        )
        connection.execute(BYTE_AT)
        connection.commit()


def load_asset[V](path: Path, kind: type[V], keep: Callable[[Iterator[Any]], Pieces] | None = None) -> V:
    """The value that `save_asset` was given. With `keep`, a table of pairs is handed to that piece by piece."""
    types = get_type_hints(kind)
    with database.reading(path) as connection:
        facts, schemas = map(json.loads, connection.sql("SELECT facts, schemas FROM _asset").fetchall()[0])
        parts = {name: _adapter(types[name]).validate_json(fact)[0] for name, fact in facts.items()}
        for name, encoded in schemas.items():
            schema = pa.ipc.read_schema(pa.py_buffer(bytes.fromhex(encoded)))
            pieces = (
                _restore(piece, schema, types[name])
                for piece in read_pieces(connection, f"FROM {database.quote(name)}")
            )
            parts[name] = keep(pieces) if keep and name in PAIR_TABLES else joined(pieces)
    return kind(**parts)


def read_fact(path: Path, name: str) -> Any:
    """One field that is not a table, as plain JSON values, without loading the rest."""
    with database.reading(path) as connection:
        facts = json.loads(connection.sql("SELECT facts FROM _asset").fetchall()[0][0])
    return json.loads(facts[name])[0]


def read_stamps(paths: Iterable[Path]) -> list[Stamp | None]:
    """The stamp of each file. A missing or unreadable file has none, and so is rebuilt."""
    return [_read_stamp(path) for path in paths]


def _read_stamp(path: Path) -> Stamp | None:
    if not path.exists():  # an error would cost an engine
        return None
    try:
        with database.reading(path) as connection:
            return Stamp.model_validate_json(connection.sql("SELECT stamp FROM _asset").fetchall()[0][0])
    except duckdb.Error, ValidationError:
        return None


def _restore(arrow: pa.Table, schema: pa.Schema, kind: Any) -> Table | pa.Table:
    arrow = arrow.rename_columns(schema.names)
    if isinstance(kind, type) and issubclass(kind, Table):
        return kind(**{field.name: from_arrow(arrow[field.name], field) for field in schema})
    return arrow.cast(schema)


def _adapter(kind: Any) -> TypeAdapter[Any]:
    # Pydantic refuses a configuration for a bare dataclass or model, but not for one inside a tuple.
    return TypeAdapter(tuple[kind], config=KEEP_NON_FINITE)
