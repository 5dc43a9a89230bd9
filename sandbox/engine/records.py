"""The base of all business records and operation arguments, and what their annotations mean."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import MAXYEAR, MINYEAR, UTC, datetime
from typing import Annotated, ClassVar

from pydantic import AfterValidator, ConfigDict
from pydantic_core import PydanticUndefined

from ...core.base.language import Text
from ...core.base.model import Documented, Row
from ...core.evidence.catalog import Parent


@dataclass(frozen=True)
class Marker:
    name: str


BOOKKEEPING = Marker("bookkeeping")
"""Derived from other fields, or of no business meaning: totals, a rendered form, a read flag."""
STAMP = Marker("stamp")
"""Bookkeeping that moves with any write, such as `updated` or an etag. Seeing it move proves nothing."""
STEP = Marker("step")
"""Changing the field is a business step of its own: a status transition, a confirmation."""
COMPACT = Marker("compact")
"""Held in capitals without spaces, as an IBAN is. A scenario may write it either way."""
ADDRESS = Marker("address")
LOCAL = Marker("local")
"""A time that a scenario may write without an offset, meaning the `timezone` of the seeded records."""


@dataclass(frozen=True, eq=False)
class Spelling:
    """How a scenario may write a field's values. The parts are those of `FieldInfo`."""

    aliases: Mapping[str, str] | None = None
    form: tuple[str, str] | None = None
    refers: str | None = None
    continued_in: str | None = None
    seeded_in: tuple[str, str] | None = None


def _assume_utc(moment: datetime) -> datetime:
    if moment.tzinfo is None:
        return moment.replace(tzinfo=UTC)
    if MINYEAR < moment.year < MAXYEAR:
        return moment
    try:
        moment.astimezone(UTC)
    except OverflowError as error:
        raise ValueError("the time is out of range") from error
    return moment


Address = Annotated[str, AfterValidator(lambda text: text.strip().lower()), ADDRESS]
Instant = Annotated[datetime, AfterValidator(_assume_utc)]


class Value(Documented):
    """An operation's arguments or result, a system's settings, or a part of a record."""

    model_config = ConfigDict(populate_by_name=True, coerce_numbers_to_str=True)

    def row(self) -> Row:
        return self.__pydantic_serializer__.to_python(self, mode="json", by_alias=True)


class Record(Value):
    collection: ClassVar[str]
    """Qualified: "ticketing.tickets"."""
    noun: ClassVar[str]
    noun_de: ClassVar[str] = ""
    """This and the following are explained at `CollectionInfo`."""
    if_repeated: ClassVar[Text | None] = None
    id_field: ClassVar[str] = "id"
    title_fields: ClassVar[tuple[str, ...]] = ()
    name_fields: ClassVar[tuple[str, ...]] = ()
    identifying_fields: ClassVar[tuple[str, ...]] = ()
    heading_field: ClassVar[str] = ""
    owner_fields: ClassVar[tuple[str, ...]] = ()
    follows_collection: ClassVar[str | None] = None
    parent_record: ClassVar[Parent | None] = None
    read_at_once: ClassVar[bool] = False
    content_fields: ClassVar[tuple[str, ...]] = ()
    """What an imported goal demands of a new record, besides the fields that identify it."""

    @classmethod
    def __pydantic_init_subclass__(cls, **options: object) -> None:
        super().__pydantic_init_subclass__(**options)
        # pydantic would deep-copy such a default for each record, which was a third of validating one.
        for field in cls.model_fields.values():
            if type(field.default) in (list, dict) and not field.default:
                field.default, field.default_factory = PydanticUndefined, type(field.default)

    @property
    def record_id(self) -> str:
        return str(getattr(self, self.id_field))


class WithCustomFields(Record):
    custom_fields: Row = {}
    """The values of the fields that the scenario adds under `mocks`."""


def given(arguments: Value) -> dict[str, object]:
    """The arguments that hold a value."""
    return {name: value for name, value in arguments if value is not None}
