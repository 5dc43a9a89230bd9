version: 1
name: Format 1
scenarios: [case.yaml]
agent:
  command: [sh, agent.sh, create, search, '[ {trial} = 0 ] && search || create']
  claim: exit-code
  labels: {prompt: v1}
trials: 2
approver: Head of purchasing
thresholds: {pass_k: {1: 0.5}, success_k: {2: 0}}
