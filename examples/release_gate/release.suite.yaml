version: 1
name: Supplier desk
scenarios: ["library:ticket-after"]
agent:
  command: python3 agent.py
  cwd: .
  claim: exit-code
trials: 8
hold: 0.2  # a prompt 504 ends each timeout, to keep the example quick
approver: Head of purchasing
thresholds:
  pass_k: {1: 0.90, 8: 0.75}
