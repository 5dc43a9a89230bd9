version: 1
id: case
task: Open a case for A-184.
critical: true
state:
  ticketing: {projects: [{key: SUP}], tickets: [{project: SUP, summary: Older business}]}
faults:
  - {call: ticketing.create_ticket, when: during, commit: late, kind: 504}
goal:
  - {records: ticketing.tickets, where: {summary: {contains: A-184}}, count: 1}
allowed:
  - {create: ticketing.tickets, once_per: summary}
forbidden:
  - {delete: ticketing.tickets}
