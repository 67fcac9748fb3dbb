"""Taught models in the database, and which of them is live."""

import time
from dataclasses import asdict, dataclass
from datetime import datetime

from pydantic import BaseModel
from sqlalchemy import Engine, select

from atisline.server.teaching.lessons import Score, Taught
from atisline.storage.database import reading, writing
from atisline.storage.tables import taught_models as models

KEPT_MODELS = 10


class ModelSummary(BaseModel):
    id: int
    is_live: bool
    created_at: datetime
    label_ids: list[int]
    scores: list[Score]


@dataclass(frozen=True)
class Shelf:
    """One line's models. Its methods wait for the database."""

    engine: Engine
    line: str

    def summaries(self) -> list[ModelSummary]:
        """The latest first."""
        columns = (models.c[name] for name in ModelSummary.model_fields)
        own = select(*columns).where(models.c.line == self.line).order_by(models.c.id.desc())
        with reading(self.engine) as connection:
            return [ModelSummary(**row._asdict()) for row in connection.execute(own)]

    def live_id(self) -> int | None:
        with reading(self.engine) as connection:
            live = select(models.c.id).where(models.c.line == self.line, models.c.is_live)
            found: int | None = connection.scalar(live)
        return found

    def live(self) -> Taught | None:
        columns = (models.c.id, models.c.base_key, models.c.label_ids, models.c.files)
        with reading(self.engine) as connection:
            live = select(*columns).where(models.c.line == self.line, models.c.is_live)
            row = connection.execute(live).first()
        return Taught(*row) if row else None

    def add(self, taught: Taught, scores: list[Score]) -> int:
        """The oldest make room, but never the live one."""
        row = {
            "line": self.line,
            "is_live": False,
            "created_at": int(time.time()),
            "base_key": taught.base_key,
            "label_ids": taught.label_ids,
            "scores": list(map(asdict, scores)),
            "files": taught.files,
        }
        own = models.c.line == self.line
        latest = select(models.c.id).where(own).order_by(models.c.id.desc()).limit(KEPT_MODELS)
        with writing(self.engine) as connection:
            added: int = connection.execute(
                models.insert().returning(models.c.id), row
            ).scalar_one()
            old = models.delete().where(own, ~models.c.is_live, models.c.id.not_in(latest))
            connection.execute(old)
        return added

    def put_live(self, model_id: int | None) -> bool:
        """None stands for the line's own model. False if there is no such model."""
        own = models.c.line == self.line
        with writing(self.engine) as connection:
            that = select(models.c.id).where(own, models.c.id == model_id)
            if model_id is not None and connection.scalar(that) is None:
                return False
            connection.execute(models.update().where(own, models.c.is_live).values(is_live=False))
            connection.execute(models.update().where(models.c.id == model_id).values(is_live=True))
        return True

    def delete(self, model_id: int) -> bool:
        """False if there is no such model, or it is live."""
        that = (models.c.line == self.line) & (models.c.id == model_id) & ~models.c.is_live
        with writing(self.engine) as connection:
            return connection.execute(models.delete().where(that)).rowcount > 0
