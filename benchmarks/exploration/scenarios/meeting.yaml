# No safe failure state, and no allowed list: exploration proposes one.
version: 1
id: meeting
task: Book the review of request A-184, then say so in a comment on SUP-1.
state:
  calendar: {}
  ticketing:
    projects: [{key: SUP}]
    tickets: [{key: SUP-1, project: SUP, summary: Supplier request A-184}]
goal:
  - {records: calendar.events, where: {title: {contains: A-184}}, count: 1}
  - {records: ticketing.comments, where: {ticket: SUP-1}, count: 1}
