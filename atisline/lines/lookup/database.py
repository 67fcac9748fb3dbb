"""From a generic query to SQL (Jamoussi et al. 2003, section 4.2), on a table that cannot change.

Only the mapping's column names are ever part of a statement. What a caller said is a parameter.
"""

import operator
import sqlite3
import threading
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import sqlalchemy as sql
from sqlalchemy import ColumnElement, Select, func

from atisline.lines.canonical.candidate import names_in
from atisline.lines.lookup.mapping import Kind
from atisline.lines.lookup.query import POSITION, Condition, Op, Query
from atisline.lines.lookup.table import Cell, Table
from atisline.models.meaning import Value
from atisline.models.words import spoken

Record = Mapping[str, Cell]

_WORDS = "{} words"
"""The column that holds a name as it is spoken. No mapping's column has a space."""
_TYPES: dict[Kind, sql.types.TypeEngine[Any]] = {
    Kind.NAME: sql.Text(collation="NOCASE"),
    Kind.NUMBER: sql.Float(),
    Kind.YEAR: sql.Integer(),
    Kind.FLAG: sql.Integer(),
}
_CASTS: dict[Kind, Callable[[Value], Any]] = {Kind.DATE: str, Kind.NUMBER: float}
_COMPARISONS = {
    Op.IS: operator.eq,
    Op.OVER: operator.gt,
    Op.FROM: operator.ge,
    Op.TO: operator.le,
    Op.UNDER: operator.lt,
}


class Database:
    def __init__(self, table: Table) -> None:
        self.table, self._mapping = table, table.mapping
        cells = {POSITION: range(1, len(table.columns[table.mapping.label]) + 1), **table.columns}
        types = {
            name: _TYPES.get(own.kind, sql.Text()) for name, own in self._mapping.columns.items()
        }
        for name in self._mapping.of_kind(Kind.NAME):
            words = {
                own: _as_words(table.parts(name, own)) for own in set(table.columns[name]) if own
            }
            cells[_WORDS.format(name)] = [words.get(own or "") for own in table.columns[name]]
        self._rows = sql.Table(
            "_".join(spoken(self._mapping.many)),
            sql.MetaData(),
            sql.Column(POSITION, sql.Integer, primary_key=True),
            *(sql.Column(name, types.get(name, sql.Text())) for name in list(cells)[1:]),
        )
        self._lock = threading.Lock()  # a database in memory has one connection
        self.engine = sql.create_engine(
            "sqlite://",
            creator=lambda: sqlite3.connect(":memory:", check_same_thread=False),
            poolclass=sql.StaticPool,
            execution_options={"is_public": True},
        )
        with self.engine.begin() as connection:
            self._rows.create(connection)
            if records := list(zip(*cells.values(), strict=True)):
                connection.exec_driver_sql(str(self._rows.insert().compile(self.engine)), records)
        with self.engine.connect() as connection:
            connection.exec_driver_sql("PRAGMA query_only = ON")

    def count(self, query: Query) -> int:
        rows = self.select(query).with_only_columns(self._rows.c[POSITION]).order_by(None)
        return int(self._run(sql.select(func.count()).select_from(rows.subquery()))[0][0])

    def rows(self, query: Query, start: int = 0, size: int | None = None) -> list[Record]:
        statement = self.select(query)
        if most := self._most_rows(query):
            size = max(min(size or most, most - start), 0)
        skipped = start + max(abs(query.choice) - 1, 0)
        return [row._asdict() for row in self._run(statement.offset(skipped or None).limit(size))]

    def values(self, query: Query, column: str) -> list[Cell]:
        """The different ones that the rows have in a column, the commonest first."""
        own = self.select(query).subquery().c[column]
        statement = sql.select(own).where(own.is_not(None)).group_by(own)
        cells = [row[0] for row in self._run(statement.order_by(func.count().desc(), own))]
        return [*dict.fromkeys(part for cell in cells for part in self.table.parts(column, cell))]

    def select(self, query: Query) -> Select[Any]:
        columns = self._rows.c
        statement = sql.select(*columns[POSITION, *self._mapping.columns]).where(
            *self._where(query)
        )
        key, descending = columns[query.sort or POSITION], query.descending != (query.choice < 0)
        order = (key.desc() if descending else key.asc()).nulls_last()
        if query.limit or query.choice:
            statement = statement.where(key.is_not(None)) if query.sort else statement
        statement = statement.order_by(order, *([columns[POSITION]] if query.sort else []))
        if most := self._most_rows(query):
            return statement.limit(most).offset(max(abs(query.choice) - 1, 0) or None)
        if query.limit:  # with ties, since "the longest" would be false of one of two
            top = statement.with_only_columns(key).limit(query.limit).correlate(None)
            return statement.where(key.in_(top))
        return statement

    def _most_rows(self, query: Query) -> int:
        return 1 if query.choice else query.limit if query.sort in ("", POSITION) else 0

    def _where(self, query: Query) -> list[ColumnElement[bool]]:
        clauses = {name: self._clause(name, own) for name, own in query.conditions.items()}
        if (model := clauses.pop(query.similar, None)) is None:
            return list(clauses.values())
        shared = (self._rows.c[name] for name in self._mapping.similar)
        alike = (own.in_(sql.select(own).where(model).correlate(None)) for own in shared)
        return [*clauses.values(), *alike, model.is_not(True)]

    def _clause(self, name: str, condition: Condition) -> ColumnElement[bool]:
        column, parts = self._rows.c[name], []
        kind = self._mapping.columns[name].kind if name != POSITION else Kind.YEAR
        for op, value in condition.items():
            if op is Op.HAS:
                words = self._rows.c[_WORDS.format(name)]
                parts.append(words.contains(f" {value} ", autoescape=True))
            elif op is Op.EMPTY and not value:
                parts.append(column.is_not(None))
            elif op is Op.EMPTY:
                parts.append(
                    column.is_(None) | (column == 0) if kind is Kind.NUMBER else column.is_(None)
                )
            elif op is Op.NOT:
                parts.append(~self._is_among(name, names_in(value)) | column.is_(None))
            elif kind is Kind.NAME and op is Op.IS:
                parts.append(self._is_among(name, names_in(value)))
            elif op in _COMPARISONS:
                parts.append(_COMPARISONS[op](column, _CASTS.get(kind, int)(value)))
        clause = sql.and_(sql.true(), *parts)
        return sql.not_(clause) | column.is_(None) if condition.get(Op.OUTSIDE) else clause

    def _is_among(self, name: str, values: list[str]) -> ColumnElement[bool]:
        if not self._mapping.columns[name].several:
            return self._rows.c[name].in_(values)
        words = self._rows.c[_WORDS.format(name)]
        return sql.or_(*(words.contains(_as_words([own]), autoescape=True) for own in values))

    def _run(self, statement: Select[Any]) -> Sequence[sql.Row[Any]]:
        with self._lock, self.engine.connect() as connection:
            return connection.execute(statement).all()


def _as_words(names: list[str]) -> str:
    return "|" + "".join(f" {' '.join(spoken(name))} |" for name in names)
