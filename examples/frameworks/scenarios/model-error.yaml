version: 1
id: model-error
description: The case is open, and the model's API then answers with a 500 three times.
include: [../case.yaml]
faults:
  - {call: model.complete, nth: 2, times: 3, kind: 500}
