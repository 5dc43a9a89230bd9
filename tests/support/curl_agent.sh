#!/bin/sh
# A quick agent for tests of the commands. Each argument is a step: create, search, or a shell command.
jira=https://buyer.atlassian.net/rest/api/2
create() {
    curl -sS "$jira/issue" -u "agent@buyer.example:${JIRA_LOGIN:-dummy}" -H 'content-type: application/json' \
        -d "{\"fields\": {\"project\": {\"key\": \"SUP\"}, \"summary\": \"${1:-A-184}\", \"issuetype\": {\"name\": \"Task\"}}}"
}
search() { curl -sS "$jira/search/jql?jql=project%3DSUP"; }
for step in "$@"; do eval "$step"; done
