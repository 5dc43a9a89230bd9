"""A new face for the built-in ticketing system."""

from afterwrite.api.plugins import (
    Plugin,
    Request,
    Response,
    Transaction,
    builtin_operation,
    json_body,
    json_face,
)

create_ticket = builtin_operation("ticketing.create_ticket")
helpdesk = json_face("helpdesk", "ticketing", "https://helpdesk.example")


@helpdesk.route("POST", "/queues/{queue}/cases")
def open_case(tx: Transaction, request: Request, queue: str) -> Response:
    new = create_ticket.arguments(project=queue, summary=json_body(request).get("subject"))
    return Response.json({"case": create_ticket(tx, new).key}, 201)


plugin = Plugin(faces=[helpdesk])
