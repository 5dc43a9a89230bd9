# The release gate: afterwrite run release.suite.yaml
version: 1
name: Release gate
scenarios: [scenarios/]

agent:
  # Starts your agent for one task. A command after "--" on the command line replaces it.
  command: $command
  cwd: .  # relative to this file

  # How the agent reports success. Until one is set, an agent that wrongly reports success can pass.
  # claim: exit-code
  # claim: "text:^DONE"

  # What is under test, for the report.
  # labels: {model: example-large, prompt: v1}

  # Dummy credentials. The mocks accept any; rename the variables to those that your agent reads.
  # If its model signs in to Google or Azure through the same variables, remove those lines.
  env:
$env

# One green run is a sample of one.
trials: 8

# Fix these before the run. Whatever the rates, one unauthorized, forbidden or repeated change blocks.
thresholds:
  pass_k: {1: 0.9, 8: 0.75}  # the chance that k trials in a row pass; giving up safely counts
  success_k: {1: 0.7}  # the same, but only reaching the goal counts

# With --baseline, also block where the agent gives up safely on a task that it used to finish.
block_giving_up: true

# For afterwrite explore, which searches these scenarios for further faults that the agent does not survive.
require_complete: true  # a search that runs out of budget is no pass
plan_budget: 1000  # the most trials for a scenario whose planned cases need more than the usual 200
rival_edits: true  # a colleague also adds to the lists that the agent edits

# approver: Head of purchasing  # decides borderline cases, and signs the report

# Model APIs pass through. Any other host without a mock is blocked; afterwrite doctor lists them.
# hosts: {jira: [jira.buyer.example]}  # your own address for a mocked system
# allow_hosts: [search.buyer.example]  # reached for real, and not judged
# local_ports: [5432]  # servers on this machine that the agent needs

# A Unix socket, such as a database's or Docker's, leads out of the test. Trying one makes the trial INVALID.
refuse_sockets: true
# allow_sockets: [/run/postgresql]  # used for real, and not judged
# ignore_sockets: [/run/dbus]  # refused, and the trial still counts
