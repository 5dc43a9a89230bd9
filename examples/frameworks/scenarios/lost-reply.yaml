version: 1
id: lost-reply
description: The case is opened, and the connection closes before the answer.
include: [../case.yaml]
faults:
  - {call: ticketing.create_ticket, when: after, kind: close}
