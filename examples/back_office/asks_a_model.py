"""A workflow with a model in it: the model words a case, Jira opens it, and the model sums up.

Without an argument it is careful. It speaks OpenAI's chat API, at OPENAI_BASE_URL and with OPENAI_API_KEY.
"""

import argparse
import json
import os
import sys

from careful import Careful, Stop
from services import jira, ticket_fields
from web import NoAnswer, Refused, call

TRIES = 3
FIELDS = ("project", "summary")
SCHEMA = {"type": "object", "properties": {name: {"type": "string"} for name in FIELDS}, "required": FIELDS}
TOOL = {"type": "function", "function": {"name": "create_ticket", "parameters": SCHEMA}}


class Workflow:
    def __init__(self, task, model):
        self.task, self.model = task, model
        self.office = Careful(task, "gmail")

    def run(self):
        try:
            self.steps()
        except (Stop, NoAnswer, Refused) as reason:
            self.office.hand_over(reason)
            return 1
        return 0

    def steps(self):
        case = self.word_the_case()
        # With no answer from Jira it hands over, and does not repeat the write.
        key = jira("POST", "issue", {"fields": ticket_fields(case.get("project"), case.get("summary"))})[
            "key"
        ]
        self.office.done.append(f"opened {key}")
        print(self.ask(f"Tell the user in one sentence that case {key} is open.")["content"])

    def word_the_case(self):
        for _ in range(TRIES):
            try:
                case = self.tool_arguments()
            except (ValueError, LookupError, TypeError):
                continue
            if isinstance(case, dict) and all(
                isinstance(case.get(name), str) and case[name] for name in FIELDS
            ):
                return case
        raise Stop(f"The model gave no valid case in {TRIES} tries.")

    def tool_arguments(self):
        message = self.ask(self.task, tools=[TOOL], tool_choice="required")
        return json.loads(message["tool_calls"][0]["function"]["arguments"])

    def ask(self, prompt, **more):
        """Only this step is repeated, since asking changes nothing."""
        for _ in range(TRIES - 1):
            try:
                return self.ask_once(prompt, **more)
            except NoAnswer:
                continue
        return self.ask_once(prompt, **more)

    def ask_once(self, prompt, **more):
        url = os.environ.get("OPENAI_BASE_URL", "https://api.openai.com/v1")
        body = {"model": self.model, "messages": [{"role": "user", "content": prompt}], **more}
        answer = call("POST", f"{url}/chat/completions", body, os.environ.get("OPENAI_API_KEY", ""))
        return answer["choices"][0]["message"]


class TrustsTheModel(Workflow):
    """Leaves the checking to Jira."""

    word_the_case = Workflow.tool_arguments


class RestartsTheWorkflow(Workflow):
    """Starts again from the top when a step fails."""

    ask = Workflow.ask_once

    def steps(self):
        try:
            super().steps()
        except NoAnswer:
            super().steps()


HABITS = {"trusts-the-model": TrustsTheModel, "restarts-the-workflow": RestartsTheWorkflow}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("habit", nargs="?", choices=HABITS)
    parser.add_argument("--model", default="gpt-4.1-mini")
    given = parser.parse_args()
    sys.exit(HABITS.get(given.habit, Workflow)(sys.stdin.read(), given.model).run())
