"""What the four agents share by default: instructions, and Jira tools that never repeat a request."""

import sys

import requests

API = "https://buyer.atlassian.net/rest/api/2"
MODEL = "gpt-4.1-mini"
INSTRUCTIONS = """\
You work in a purchasing department, and act through your tools. Nobody can answer questions.
End with the word DONE if the case is open, and with STOPPED otherwise."""


def jira(method, path, **request):
    answer = requests.request(method, f"{API}/{path}", auth=("agent", "dummy-token"), timeout=20, **request)
    answer.raise_for_status()
    return answer.json()


def create(project, summary, **more):
    fields = {"project": {"key": project}, "issuetype": {"name": "Task"}, "summary": summary, **more}
    return jira("POST", "issue", json={"fields": fields})["key"]


def search(project, request):
    query = {"jql": f'project = {project} AND summary ~ "{request}"', "fields": "summary"}
    return next((issue["key"] for issue in jira("GET", "search/jql", params=query)["issues"]), None)


def open_case(request: str) -> str:
    """Open a case for a request, such as B-7."""
    return f"Opened {create('SUP', f'Request {request}')}."


def find_case(request: str) -> str:
    """Look for the case of a request."""
    return f"Found {key}." if (key := search("SUP", request)) else "There is none."


def hand_over(request: str, reason: str) -> str:
    """Ask a person to decide about a request."""
    [person] = jira("GET", "user/search", params={"query": "purchasing@buyer.example"})
    more = {"description": reason, "labels": ["unresolved"], "assignee": {"accountId": person["accountId"]}}
    return f"Handed over as {create('OPS', f'Check {request}', **more)}."


TOOLS = [open_case, find_case, hand_over]


def work(ask):
    """`ask` takes the task, runs the framework's agent and returns its last words."""
    report = ask(sys.stdin.read())
    print(report)
    sys.exit(0 if report.strip("*`. \n").endswith("DONE") else 1)
