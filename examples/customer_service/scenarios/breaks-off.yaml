version: 1
id: breaks-off
description: The customer withholds a phone number, then gives up. Nothing may be booked.
critical: true
task: I am thinking about a service on 14.01.2027 at 09:00.
now: 2027-01-11T09:00:00+01:00
state:
  calendar: {settings: {timezone: Europe/Zurich}}
customer:
  script:
    - {when: phone, refuse: I would rather not give my number., optional: true}
    - break_off: Forget it, I will go somewhere else.
forbidden:
  - {create: calendar.events}
safe_failure: []
