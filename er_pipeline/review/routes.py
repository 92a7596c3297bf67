"""What the page can ask for and do, with every request checked against its declared shape."""

import secrets
from pathlib import Path
from threading import Lock
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, Field, NonNegativeInt, PositiveInt, TypeAdapter, ValidationInfo

from er_pipeline.entities.labelling import Labeller
from er_pipeline.errors import InputError
from er_pipeline.formats.records import RawRecords
from er_pipeline.learning.session import Session
from er_pipeline.review.browsing import Browser
from er_pipeline.review.showing import Display, Json
from er_pipeline.review.sitting import Sitting
from er_pipeline.settings.model import Settings


def _present(record: int, info: ValidationInfo) -> int:
    if record >= (info.context or 0):
        raise ValueError("there is no such record")
    return record


type Record = Annotated[NonNegativeInt, AfterValidator(_present)]


class Seen(BaseModel):
    """An entity as the page showed it."""

    record: Record
    digest: str


class Answer(BaseModel):
    action: Literal["answer"]
    left: Record
    right: Record
    verdict: Literal["same", "different", "unsure"]


class Withdraw(BaseModel):
    action: Literal["withdraw"]
    left: Record
    right: Record


class TakeOut(BaseModel):
    action: Literal["take-out"]
    record: Record
    entity: Seen


class Merge(BaseModel):
    action: Literal["merge"]
    one: Seen
    other: Seen


class Undo(BaseModel):
    action: Literal["undo"]
    step: int


class Listing(BaseModel):
    query: str = ""
    page: NonNegativeInt = 0
    rows: PositiveInt
    record: list[Record] = []  # where given, the entities of these records and not a page


type Action = Answer | Withdraw | TakeOut | Merge | Undo

_ACTION: TypeAdapter[Action] = TypeAdapter(Annotated[Action, Field(discriminator="action")])


class Routes:
    """Safe for several threads: requests take turns."""

    def __init__(self, folder: Path, raw: RawRecords, session: Session, settings: Settings) -> None:
        labeller = Labeller(folder, raw)
        self.display = Display(labeller, session.comparer.table, settings)
        self.turn = Lock()
        self._raw = raw
        self._sitting, self._browser = Sitting(labeller, session, self.display), Browser(raw, session, self.display)
        # Record numbers hold for one input only, so a page that is left over from another sitting must not write.
        self._name = secrets.token_hex(8)

    def state(self) -> Json:
        with self.turn:
            self._sitting.catch_up()
            return self._sitting.state() | {
                "sitting": self._name,
                "version": self._sitting.version,
                "sources": [source.name for source in self._raw.sources],
                "records": len(self._raw.records),
            }

    def entities(self, parameters: dict[str, list[str]]) -> Json:
        given = {key: values if key == "record" else values[-1] for key, values in parameters.items()}
        listing = Listing.model_validate(given, context=len(self._raw.records))
        with self.turn:
            self._sitting.catch_up()
            if listing.record:
                found = self._browser.holding(listing.record, listing.query.strip(), listing.rows)
            else:
                found = self._browser.page(listing.query.strip(), listing.page, listing.rows)
            return found | {"version": self._sitting.version}

    def act(self, sitting: str | None, body: bytes) -> Json:
        if sitting != self._name:
            raise InputError("This page is from an earlier start of er review. Reload it.")
        action = _ACTION.validate_json(body, context=len(self._raw.records))
        with self.turn:
            # An answer is to the question as it was shown, whatever has been judged since.
            if not isinstance(action, Answer):
                self._sitting.catch_up()
            return {"saved": self._perform(action)}

    def _perform(self, action: Action) -> str:
        sitting, members = self._sitting, self._browser.members
        match action:
            case Answer(left=left, right=right, verdict=verdict):
                return sitting.answer(left, right, verdict)
            case Withdraw(left=left, right=right):
                return sitting.withdraw(left, right)
            case TakeOut(record=record, entity=entity):
                return sitting.take_out(record, members(entity.record, entity.digest))
            case Merge(one=one, other=other):
                return sitting.merge(members(one.record, one.digest), members(other.record, other.digest))
            case Undo(step=step):
                return sitting.undo(step)
