"""A Jira site without sockets."""

from tests.support.direct import Direct

SITE = "https://buyer.atlassian.net"


class Site(Direct):
    def __init__(self, **state):
        super().__init__({"ticketing": state})

    async def api(self, method, path, body=None, version=2, headers=None):
        return await self.call(method, f"{SITE}/rest/api/{version}/{path}", body, headers)

    async def fields(self, key, version=2):
        return (await self.api("GET", f"issue/{key}", version=version)).json["fields"]

    async def search(self, jql, **more):
        return await self.api("POST", "search/jql", {"jql": jql, "fields": ["key"], **more})


def new_issue(summary="Request A-184", project="SUP", **more):
    return {
        "fields": {"project": {"key": project}, "issuetype": {"name": "Task"}, "summary": summary, **more}
    }


def judged(answer):
    return [(each.verb, each.collection, each.record) for each in answer.changes if not each.bookkeeping]
