"""What each kind of database has to provide."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

import pyarrow as pa

from er_pipeline.storage.database import quote


class Engine(ABC):
    """An open transaction. A `table` is a name as `identifier` gives it."""

    TYPES: ClassVar = {"integer": "BIGINT", "floating": "DOUBLE PRECISION", "boolean": "BOOLEAN"}

    @abstractmethod
    def run(self, sql: str, *parameters: object) -> list[Any]: ...

    @abstractmethod
    def tables(self) -> list[str]:
        """Tables and views as a user names them: with the schema, unless it goes without saying."""

    @abstractmethod
    def columns(self, table: str) -> list[str]: ...

    @abstractmethod
    def read(self, table: str) -> pa.Table: ...

    @abstractmethod
    def digest(self, table: str) -> str:
        """Changes when any row does."""

    @abstractmethod
    def comment(self, name: str) -> str | None:
        """That of the table which the user calls `name`: "" if it has none, and None if there is no such table."""

    @abstractmethod
    def append(self, name: str, rows: pa.Table) -> None: ...

    def identifier(self, name: str) -> str:
        return ".".join(map(quote, name.split(".", 1)))

    def replace(self, name: str, rows: pa.Table, comment: str) -> None:
        """While the columns stay the same so does the table, with its indexes, grants and views."""
        table = self.identifier(name)
        if self.comment(name) is not None and self.columns(table) == rows.column_names:
            self.run(f"DELETE FROM {table}")
        else:
            self.run(f"DROP TABLE IF EXISTS {table}")
            self.run(f"CREATE TABLE {table} ({self.declarations(rows)})")
        self.append(name, rows)
        self.run(f"COMMENT ON TABLE {table} IS '{comment}'")  # takes no parameters; the text is ours

    def declarations(self, rows: pa.Table) -> str:
        def type_of(kind: pa.DataType) -> str:
            return next((sql for name, sql in self.TYPES.items() if getattr(pa.types, f"is_{name}")(kind)), "TEXT")

        return ", ".join(f"{quote(field.name)} {type_of(field.type)}" for field in rows.schema)
