"""An issue's fields: which there are, and how Jira describes them to a client."""

from dataclasses import dataclass

from ...planning_records import Version
from ...records import CustomField, FieldType, Project, Status
from . import views
from .face import Api, Json


@dataclass(frozen=True)
class SystemField:
    name: str
    type: str
    items: str | None = None
    argument: str | None = None
    """The operations' name for it, if a client can set it."""
    clause: str | None = None
    """Its name in JQL, where that differs from its id."""
    navigable: bool = True
    """Whether `*navigable` includes it."""


SYSTEM_FIELDS = {
    "project": SystemField("Project", "project", argument="project"),
    "issuetype": SystemField("Issue Type", "issuetype", argument="type"),
    "summary": SystemField("Summary", "string", argument="summary"),
    "description": SystemField("Description", "string", argument="description"),
    "environment": SystemField("Environment", "string", argument="environment"),
    "priority": SystemField("Priority", "priority", argument="priority"),
    "assignee": SystemField("Assignee", "user", argument="assignee"),
    "reporter": SystemField("Reporter", "user", argument="reporter"),
    "labels": SystemField("Labels", "array", "string", argument="labels"),
    "duedate": SystemField("Due date", "date", argument="due"),
    "parent": SystemField("Parent", "issuelink", argument="parent"),
    "components": SystemField("Components", "array", "component", "components", clause="component"),
    "fixVersions": SystemField("Fix versions", "array", "version", "fix_versions", clause="fixVersion"),
    "versions": SystemField(
        "Affects versions", "array", "version", "affected_versions", clause="affectedVersion"
    ),
    "resolution": SystemField("Resolution", "resolution", argument="resolution"),
    "status": SystemField("Status", "status"),
    "statusCategory": SystemField("Status Category", "statusCategory"),
    "statuscategorychangedate": SystemField(
        "Status Category Changed", "datetime", clause="statusCategoryChangedDate"
    ),
    "resolutiondate": SystemField("Resolved", "datetime"),
    "creator": SystemField("Creator", "user"),
    "created": SystemField("Created", "datetime"),
    "updated": SystemField("Updated", "datetime"),
    "comment": SystemField("Comment", "comments-page", navigable=False),
    "attachment": SystemField("Attachment", "array", "attachment", clause="attachments", navigable=False),
    "issuelinks": SystemField("Linked Issues", "array", "issuelinks", clause="issueLink"),
    "subtasks": SystemField("Sub-tasks", "array", "issuelinks"),
    "worklog": SystemField("Log Work", "array", "worklog", navigable=False),
    "timetracking": SystemField("Time tracking", "timetracking", navigable=False),
    "timespent": SystemField("Time Spent", "number"),
    "timeestimate": SystemField("Remaining Estimate", "number"),
    "timeoriginalestimate": SystemField("Original estimate", "number"),
    "security": SystemField("Security Level", "securitylevel", clause="level"),
    "votes": SystemField("Votes", "votes"),
    "watches": SystemField("Watchers", "watches", clause="watchers"),
}

_REQUIRED = ("project", "issuetype", "summary")
_CUSTOM_TYPES: dict[FieldType, tuple[str, str, str | None]] = {
    "text": ("textfield", "string", None),
    "long_text": ("textarea", "string", None),
    "number": ("float", "number", None),
    "date": ("datepicker", "date", None),
    "select": ("select", "option", None),
    "multi_select": ("multiselect", "array", "option"),
    "labels": ("labels", "array", "string"),
    "user": ("userpicker", "user", None),
}


def custom_number(field: CustomField) -> str:
    return field.id.removeprefix("customfield_")


def option(api: Api, field: CustomField, value: str) -> Json:
    number = api.names.options(field)[value]
    return {"self": api.url(f"customFieldOption/{number}"), "id": number, "value": value}


def all_fields(api: Api) -> dict[str, Json]:
    """By id, as `GET field` lists them."""
    described = {
        id: (field.name, [field.clause or id], _schema(field.type, field.items) | {"system": id})
        for id, field in SYSTEM_FIELDS.items()
    } | {
        id: (field.name, [f"cf[{custom_number(field)}]", field.name], _custom_schema(field))
        for id, field in api.names.custom_fields.items()
    }
    if id := api.names.sprint_field:
        number = int(id.removeprefix("customfield_"))
        plugin: Json = {"custom": "com.pyxis.greenhopper.jira:gh-sprint", "customId": number}
        described[id] = ("Sprint", [f"cf[{number}]", "Sprint"], _schema("array", "json") | plugin)
    return {
        id: {
            "id": id,
            "key": id,
            "name": name,
            "custom": id not in SYSTEM_FIELDS,
            "clauseNames": clauses,
            "schema": schema,
            "orderable": True,
            "searchable": True,
            "navigable": id not in SYSTEM_FIELDS or SYSTEM_FIELDS[id].navigable,
        }
        for id, (name, clauses, schema) in described.items()
    }


def transition(api: Api, project: Project, target: Status) -> Json:
    """With the fields of its screen, if they were asked for. Jira never lists the comment among them."""
    view = views.transition(api, project, target)
    if "transitions.fields" not in api.listed("expand"):
        return view
    fields = screen(api, project, closing=target.stage == "done") if target.screen else {}
    optional = {id: field | {"required": False} for id, field in fields.items() if id != "project"}
    return view | {"fields": optional}


def screen(api: Api, project: Project, *, closing: bool = False) -> dict[str, Json]:
    """By id, the fields that a client can fill in, as the create and edit metadata list them."""
    names, fields = api.names, all_fields(api)
    versions = [views.version(api, each) for each in api.tx.find(Version, project=project.key)]
    allowed = {
        "project": [views.project(api, project)],
        "issuetype": [views.issue_type(api, name) for name in project.types],
        "priority": [views.named(api, "priority", names.priorities, name) for name in names.priorities],
        "components": [views.named(api, "component", names.components, name) for name in project.components],
        "fixVersions": versions,
        "versions": versions,
        "resolution": [views.named(api, "resolution", names.resolutions, name) for name in names.resolutions],
    } | {
        field.id: [option(api, field, value) for value in field.options]
        for field in project.custom_fields
        if field.options
    }
    required = {id: id in _REQUIRED for id, field in SYSTEM_FIELDS.items() if field.argument}
    required |= {field.id: field.required for field in project.custom_fields}
    if names.sprint_field:
        required[names.sprint_field] = False
    if not closing:
        del required["resolution"]
    lists = {id for id, field in SYSTEM_FIELDS.items() if field.items}
    lists |= {field.id for field in project.custom_fields if _CUSTOM_TYPES[field.type][2]}
    return {
        id: {name: fields[id][name] for name in ("key", "name", "schema")}
        | {"fieldId": id, "required": needed, "hasDefaultValue": id in ("priority", "reporter")}
        | {"operations": ["add", "set", "remove"] if id in lists else ["set"]}
        | ({"allowedValues": allowed[id]} if id in allowed else {})
        for id, needed in required.items()
    }


def _schema(kind: str, items: str | None) -> Json:
    return {"type": kind, "items": items} if items else {"type": kind}


def _custom_schema(field: CustomField) -> Json:
    plugin, kind, items = _CUSTOM_TYPES[field.type]
    return _schema(kind, items) | {
        "custom": f"com.atlassian.jira.plugin.system.customfieldtypes:{plugin}",
        "customId": int(custom_number(field)),
    }
