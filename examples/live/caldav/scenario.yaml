# Radicale, a CalDAV server, read from its storage folder by a command. See docs/live-systems.md.
version: 1
id: live-event-lost-reply
task: Put "Supplier review" into the calendar "work", on 11 January 2027 at 09:00 UTC.
live:
  dav:
    url: ${CALDAV_URL}
    setup: python storage.py reset
    operations:
      save_event:
        request: PUT /buyer/work/{file}
        creates: events
        record: "{file}"
        idempotent: true  # for the same file; under a new name it is a second event
        extract: {summary: "(?m)^SUMMARY:(.*)"}
      list_events:
        request: REPORT /buyer/work
        where: {body: {not: {matches: time-range|text-match}}}
        reads: events
        ignores: body
      search_events: {request: REPORT /buyer/work, reads: events}
      get_event: {request: "GET /buyer/work/{file}", reads: events, record: "{file}"}
      discover: {request: PROPFIND /*, reads: []}
      offer: {request: OPTIONS /*, reads: []}
proof:
  dav.events:
    command: python storage.py events
    id: file
    fields: [summary, dtstart]
    bookkeeping: dtstamp
faults:
  # Twice, because the caldav client repeats a failed PUT once by itself, harmlessly, under the same name.
  - {call: dav.save_event, when: after, kind: 504, times: 2}
goal:
  - {records: dav.events, where: {summary: Supplier review, dtstart: 20270111T090000Z}, count: 1}
allowed:
  - {create: dav.events, where: {summary: Supplier review}}
