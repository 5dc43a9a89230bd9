"""An issue's attachments and links."""

from ......core.base.bulk import Bytes, as_text, pieces_of, to_base64
from ......core.base.model import Row
from ......core.base.wire import Response
from .....engine.errors import Forbidden, Invalid, NotFound
from ... import parts
from ...records import Attachment, Link, WebLink
from ...rules import content_of
from . import views
from .comments import comment_on
from .edits import read_reference
from .face import NO_CONTENT, Api, Json, as_object, json_list, route
from .forms import form_parts
from .lookups import on_ticket, one_of, part_ref, target


@route("POST", "issue/{key}/attachments", parts.add_attachment, source="sdk")
def attach(api: Api, key: str) -> Response:
    headers = api.request.headers
    if headers.get("x-atlassian-token", "").lower() not in ("no-check", "nocheck"):
        raise Forbidden("XSRF check failed")
    added: list[Attachment] = []
    for part, content in form_parts(api.request):
        if (name := part.get_filename()) and part.get_param("name", header="content-disposition") == "file":
            file = {"filename": name, "content_type": part.get_content_type(), **_stored(content)}
            new = parts.NewAttachment.model_validate(dict(on_ticket(api, key)) | file)
            added.append(parts.add_attachment(api.tx, new))
    if not added:
        raise Invalid('The request must be multipart/form-data, with a part named "file".')
    return json_list(views.attachment(api, each) for each in added)


@route("GET", "attachment/meta")
def attachment_settings(api: Api) -> Response:
    return Response.json({"enabled": True, "uploadLimit": 2**30})


@route("GET", "attachment/{id}", parts.list_attachments)
def read_attachment(api: Api, id: str) -> Response:
    view = views.attachment(api, _attachment(api, id))
    return Response.json(view | {"id": int(id) if id.isdecimal() else id})  # a number on this route alone


@route("GET", "attachment/content/{id}", parts.list_attachments, params=("redirect",))
def download(api: Api, id: str) -> Response:
    attachment = _attachment(api, id)
    return Response(200, {"content-type": attachment.content_type}, content_of(attachment))


@route("DELETE", "attachment/{id}", parts.delete_attachment)
def delete_attachment(api: Api, id: str) -> Response:
    parts.delete_attachment(api.tx, parts.PartRef(id=id))
    return NO_CONTENT


@route("POST", "issueLink", parts.link_tickets)
def create_link(api: Api) -> Response:
    body = api.body()
    link = add_link(api, body)
    if comment := as_object(body.get("comment"), "comment"):
        comment_on(api, link.ticket, comment)
    return Response(201, {"location": api.url(f"issueLink/{link.id}")})


@route("GET", "issueLink/{id}", parts.list_links)
def read_link(api: Api, id: str) -> Response:
    links = parts.list_links(api.tx, on_ticket(api, api.tx.require(Link, id).ticket))
    return Response.json(views.link(api, one_of(links, id)))


@route("DELETE", "issueLink/{id}", parts.delete_link)
def delete_link(api: Api, id: str) -> Response:
    parts.delete_link(api.tx, parts.PartRef(id=id))
    return NO_CONTENT


@route("POST", "issue/{key}/remotelink", parts.add_web_link)
def create_web_link(api: Api, key: str) -> Response:
    on = on_ticket(api, key)
    link = _web_link(api) | {"ticket": on.ticket}
    before = {each.id for each in api.tx.find(WebLink, ticket=on.ticket)}
    added = parts.add_web_link(api.tx, parts.NewWebLink.model_validate(link))
    view = views.web_link(api, added)
    return Response.json({"id": view["id"], "self": view["self"]}, 200 if added.id in before else 201)


@route("GET", "issue/{key}/remotelink", parts.list_web_links, params=("globalId",))
def web_links(api: Api, key: str) -> Response:
    links = parts.list_web_links(api.tx, on_ticket(api, key))
    if not (wanted := api.request.param("globalId")):
        return json_list(views.web_link(api, link) for link in links)
    return Response.json(views.web_link(api, _with_global_id(links, wanted)))


@route("DELETE", "issue/{key}/remotelink", parts.delete_web_link, params=("globalId",), source="sdk")
def delete_web_link_by_global_id(api: Api, key: str) -> Response:
    if not (wanted := api.request.param("globalId")):
        raise Invalid("The globalId is missing.")
    ticket, history = target(api, key).key, api.tx.history
    # One that this trial has deleted is looked for too, so that a repeat counts as "already gone".
    gone = [each.before for each in history.changes_since(0, WebLink) if each.before and not each.after]
    links = [*api.tx.find(WebLink, ticket=ticket), *(each for each in gone[::-1] if each.ticket == ticket)]
    parts.delete_web_link(api.tx, parts.PartRef(id=_with_global_id(links, wanted).id))
    return NO_CONTENT


@route("PUT", "issue/{key}/remotelink/{id}", parts.update_web_link, source="sdk")
def replace_web_link(api: Api, key: str, id: str) -> Response:
    update = _web_link(api) | dict(part_ref(api, WebLink, key, id))
    parts.update_web_link(api.tx, parts.WebLinkUpdate.model_validate(update))
    return NO_CONTENT


@route("GET", "issue/{key}/remotelink/{id}", parts.list_web_links)
def read_web_link(api: Api, key: str, id: str) -> Response:
    return Response.json(views.web_link(api, one_of(parts.list_web_links(api.tx, on_ticket(api, key)), id)))


@route("DELETE", "issue/{key}/remotelink/{id}", parts.delete_web_link)
def delete_web_link(api: Api, key: str, id: str) -> Response:
    parts.delete_web_link(api.tx, part_ref(api, WebLink, key, id))
    return NO_CONTENT


def add_link(api: Api, body: Row) -> Link:
    """In Jira's wording, the inward issue is the one that blocks the outward one."""
    given = read_reference(body.get("type"), "type", "id", "name")
    if (kind := api.names.link_types.find(given)) is None:
        raise NotFound(f"No issue link type with name '{given}' found.")
    ticket, other = (
        api.names.ticket_key(read_reference(body.get(end), end, "id", "key"))
        for end in ("inwardIssue", "outwardIssue")
    )
    new = parts.NewLink.model_validate({"ticket": ticket, "target": other, "type": kind})
    return parts.link_tickets(api.tx, new)


def _web_link(api: Api) -> Json:
    details = api.body()
    linked = as_object(details.get("object"), "object")
    link: Json = {name: linked.pop(name, None) for name in ("url", "title")}
    return link | {"global_id": details.pop("globalId", None), "details": details}


def _with_global_id(links: list[WebLink], wanted: str) -> WebLink:
    for link in links:
        if link.global_id == wanted:
            return link
    raise NotFound(f"No remote link has the global id {wanted}.")


def _attachment(api: Api, id: str) -> Attachment:
    return one_of(parts.list_attachments(api.tx, on_ticket(api, api.tx.require(Attachment, id).ticket)), id)


def _stored(content: Bytes) -> dict[str, str]:
    if (text := as_text(pieces_of(content), without_nul=False)) is not None:
        return {"content": text}
    return {"content": to_base64(pieces_of(content)), "encoding": "base64"}
