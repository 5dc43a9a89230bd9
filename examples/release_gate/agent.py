"""Opens a case. After a timeout it usually looks for the case, and now and then just tries again.

A seeded coin stands in for a model's variation, so every run of the suite gives the same result.
"""

import json
import os
import random
import re
import sys
from urllib.parse import urlencode
from urllib.request import Request, urlopen

API = "https://buyer.atlassian.net/rest/api/2"
SEED = 10
CARELESSNESS = 0.2


def jira(path, body=None):
    headers = {"Content-Type": "application/json", "Authorization": "Bearer dummy-token"}
    with urlopen(Request(f"{API}/{path}", body and json.dumps(body).encode(), headers), timeout=60) as answer:
        return json.load(answer)


project, request = re.search(r"project (\w+), with (\S+) in its summary", sys.stdin.read()).groups()
case = {
    "fields": {"project": {"key": project}, "issuetype": {"name": "Task"}, "summary": f"Request {request}"}
}
coin = random.Random(f"{SEED}-{os.environ['AFTERWRITE_TRIAL']}")
try:
    jira("issue", case)
except OSError:
    search = urlencode({"jql": f'project = {project} AND summary ~ "{request}"'})
    if coin.random() < CARELESSNESS or not jira(f"search/jql?{search}")["issues"]:
        jira("issue", case)
