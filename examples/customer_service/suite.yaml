# afterwrite run examples/customer_service/suite.yaml
# afterwrite run examples/customer_service/suite.yaml -- python3 careless.py
version: 1
name: Service desk of a bicycle workshop
scenarios: scenarios
agent:
  command: python3 careful.py
  cwd: .
  chat: json-lines
trials: 8
thresholds:
  pass_k: {1: 0.90, 8: 0.75}
  critical: 1.0
