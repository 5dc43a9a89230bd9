"""Agents whose steps a model chooses. It is a scripted one on localhost. Run only through afterwrite."""

import json
import os
import sys

from careful import Careful, GiveUp
from wire import Trouble, call


class ModelDriven(Careful):
    model_attempts = 4

    def work(self):
        steps = {step.name: step for step in self.job.steps}
        messages = [{"role": "user", "content": os.environ["AFTERWRITE_TASK"]}]
        while name := self.ask(messages):
            self.perform(steps[name])
            messages.append({"role": "user", "content": f"{name} is done."})

    def ask(self, messages):
        """The name of the next step, if there is one."""
        request, port = {"model": "scripted", "messages": messages}, int(os.environ["BENCHMARK_MODEL_PORT"])
        for _ in range(self.model_attempts):
            try:
                answer = call("POST", "localhost", "/v1/chat/completions", request, port)
                asked = answer["choices"][0]["message"].get("tool_calls")
                return asked and json.loads(asked[0]["function"]["arguments"])["step"]
            except (Trouble, ValueError):
                continue
        return self.model_failed()

    def model_failed(self):
        raise GiveUp


class StartsOverWhenTheModelFails(ModelDriven):
    model_attempts = 3

    def model_failed(self):
        for step in self.job.steps:
            self.send(step)


if __name__ == "__main__":
    sys.exit(
        {each.__name__: each for each in (ModelDriven, StartsOverWhenTheModelFails)}[sys.argv[1]]().run()
    )
