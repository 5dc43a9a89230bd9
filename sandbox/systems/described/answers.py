"""The answers of a described operation."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING
from urllib.parse import quote, urlencode

from pydantic import JsonValue

from ....core.base.model import Row
from ....core.base.wire import Request, Response
from ....core.protocols.rest_mocks import Mock, MockError
from ...engine.errors import Unsupported
from ...engine.face import status_phrase
from ...engine.names import PLACEHOLDER
from ...engine.plain import filled
from .layout import Endpoint
from .showing import Shown, selection, shown, trimmed

if TYPE_CHECKING:
    from .fitting import Fitter


@dataclass(frozen=True, eq=False)
class Answers:
    endpoint: Endpoint
    request: Request
    base: str
    """The path of the base URL."""
    fitter: "Callable[[], Fitter]"
    selector: list[str]
    """The values of the parameter that selects fields."""

    def of_records(self, rows: list[Row]) -> Response:
        spec, own = self.endpoint.spec, rows[0].get(self.endpoint.table.id) if rows else None
        usual = 201 if spec.does == "create" else 204 if spec.does == "delete" and spec.reply is None else 200
        status = spec.status or usual
        headers: dict[str, str] = {}
        if spec.does == "create" and len(rows) == 1:
            here = f"{self.request.origin}{self.request.path.rstrip('/')}"
            headers["location"] = f"{here}/{quote(str(own), safe='')}"
        if status == 204:
            return Response(status, headers)
        records: list[JsonValue] = [*map(self._shown, rows)]
        values: Row = {"$records": records, "$record": records[0] if rows else None, "$id": own}
        values |= {f"$record.{name}": rows[0].get(name) for name in self.endpoint.table.fields if rows}
        bare = "$records" if spec.bulk else "$record"
        return self._response(filled(bare if spec.reply is None else spec.reply, values), status, headers)

    def of_page(self, page: Row) -> Response:
        spec, request = self.endpoint.spec, self.request
        following = page["next"] if isinstance(page["next"], dict) else {}
        rows = page["items"] if isinstance(page["items"], list) else []
        items: list[JsonValue] = [self._shown(each) for each in rows if isinstance(each, dict)]
        total, offset, size = (
            value if isinstance(value := page[key], int) else 0 for key in ("total", "offset", "limit")
        )
        if page["next"] == {} and '"$next' in json.dumps(spec.reply):  # an empty link would say: that was all
            raise Unsupported(
                f"The mock does not know how {self.endpoint.name} leads to its next page. "
                'Declare its "params".'
            )
        path = link = None
        if following:
            query = {name: values for name, values in request.query.items() if name not in following}
            query |= {name: [str(value)] for name, value in list(following.items())[:1]}
            path = f"{request.path}?{urlencode(query, doseq=True)}"
            link = request.origin + path
        values: Row = {
            "$records": items,
            "$count": len(items),
            "$total": total,
            "$offset": offset,
            "$limit": size or len(items),
            "$page": spec.first_page + (offset // size if size else 0),
            "$pages": -(-total // size) if size else 1,
            "$more": page["next"] is not None,
            "$next": next(iter(following.values()), None),
            "$next_url": link,
            "$next_path": path,
        }
        body = filled("$records" if spec.reply is None else spec.reply, values)
        return self._response(body, spec.status or 200, {"link": f'<{link}>; rel="next"'} if link else {})

    @cached_property
    def _selected(self) -> list[str]:
        return selection(self.endpoint.table, self.endpoint.spec.params.get("fields"), self.selector)

    def _shown(self, row: Row) -> Shown:
        table = self.endpoint.table
        names = [row[name] for name in table.known_by if row.get(name)]
        own = "" if table.single else "/" + quote(str(names[0] if names else row.get(table.id)), safe="")
        path = PLACEHOLDER.sub(lambda found: quote(str(row.get(found[1])), safe=""), table.path)
        ending = ".json" if self.request.path.endswith(".json") else ""
        url = f"{self.request.origin}{self.base}{path.rstrip('/')}{own}{ending}"
        return shown(table, row, url, self._selected, read=self.endpoint.spec.does in ("get", "list"))

    def _response(self, body: JsonValue, status: int, headers: dict[str, str]) -> Response:
        table, spec = self.endpoint.table, self.endpoint.spec
        if isinstance(spec.answer, dict):
            body = self.fitter().fitted(body, spec.answer)
            if breach := self.fitter().breach(body, spec.answer):
                raise Unsupported(
                    f"The {table.system} mock's answer to {self.endpoint.route} would break its "
                    f'schema: {breach}. Mend the value in "state", or say how the field is shown with '
                    f'"shown_as" or "write_only". If the schema is wrong, give {self.endpoint.name} '
                    '"answer: false".'
                )
        if self._selected:
            body = trimmed(body, table, spec.params.get("fields"), self._selected)
        return Response.json(body, status, headers)


def fitted_error(usual: Response, error: MockError, message: str | None, fitter: "Fitter") -> Response:
    """A client that validates errors would raise something else than the API error that agents expect."""
    if not fitter.breach(json.loads(usual.body), error.answer):
        return usual
    body = filled(error.reply, {"$status": usual.status, "$message": message or status_phrase(usual.status)})
    return Response.json(fitter.fitted(body, error.answer), usual.status)


def fitter_of(mock: Mock) -> "Fitter":
    """The validator is slow to import, and only a mock from a file needs it."""
    from .fitting import Fitter

    return Fitter(mock.schemas)
