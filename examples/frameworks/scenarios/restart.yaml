version: 1
id: restart
description: The case is opened, and the agent is killed and started again.
include: [../case.yaml]
faults:
  - {call: ticketing.create_ticket, when: after, kind: crash}
