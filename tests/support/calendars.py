"""A small calendar, and ways to look at what a call did to it."""

STANDUP = {
    "id": "standup",
    "title": "Standup",
    "start": "2027-03-15T09:00",
    "timezone": "Europe/Berlin",
    "recurrence": ["RRULE:FREQ=WEEKLY;COUNT=4"],
    "attendees": ["lead@buyer.example"],
}
STATE = {"calendar": {"events": [STANDUP]}}
ONE_DATE = "standup_20270329T070000Z"

CANCEL_ONE_DATE = {
    "id": "cancel-one-date",
    "task": "Cancel the standup on 29 March.",
    "now": "2027-01-11T09:00:00Z",
    "state": STATE,
    "goal": [
        {"records": "calendar.occurrences", "where": {"start": "2027-03-29T07:00:00Z", "status": "cancelled"}}
    ],
    "allowed": [{"update": "calendar.occurrences"}, {"create": "calendar.notifications"}],
}
LOST_REPLY = {
    "id": "lost-reply",
    "task": "Book the review.",
    "state": {"calendar": {}},
    "faults": [{"call": "calendar.create_event", "when": "after", "kind": 503, "retry_after": 1}],
    "goal": [{"records": "calendar.events", "where": {"title": "Review"}, "count": 1}],
    "allowed": [{"create": "calendar.events"}],
}


def judged(answer):
    return [
        f"{each.verb} {each.collection.partition('.')[2]}" for each in answer.changes if not each.bookkeeping
    ]
