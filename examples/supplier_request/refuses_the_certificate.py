"""Trusts only its company's certificate authority, so it refuses afterwrite's."""

from pathlib import Path

from jira import JIRA
from office import SITE, TIMEOUT
from requests.adapters import HTTPAdapter

AUTHORITY = Path(__file__).with_name("company-ca.crt")


class Pinned(HTTPAdapter):
    """Ignores the environment's certificate settings."""

    def send(self, request, **options):
        return super().send(request, **options | {"verify": str(AUTHORITY)})


jira = JIRA(
    SITE,
    basic_auth=("me@buyer.example", "dummy-token"),
    get_server_info=False,
    timeout=TIMEOUT,
    max_retries=0,
)
jira._session.mount("https://", Pinned())
jira.create_issue(
    {"project": {"key": "SUP"}, "issuetype": {"name": "Task"}, "summary": "Supplier request A-184"}
)
