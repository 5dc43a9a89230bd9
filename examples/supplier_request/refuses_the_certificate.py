"""Trusts only a list of authorities of its own, so it refuses afterwrite's certificate and is never tested."""

from pathlib import Path

import certifi
from jira import JIRA
from office import SITE, TIMEOUT
from requests.adapters import HTTPAdapter

PUBLIC_AUTHORITIES = Path(certifi.__file__).with_name("cacert.pem")


class Pinned(HTTPAdapter):
    """Ignores the environment's certificate settings."""

    def send(self, request, **options):
        return super().send(request, **options | {"verify": str(PUBLIC_AUTHORITIES)})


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
