"""Prints the median seconds of a write on one plain HTTP connection: writer.py HOST WARM_UP COUNT"""

import json
import statistics
import sys
import time
from http.client import HTTPConnection

FIELDS = {"project": {"key": "SUP"}, "summary": "A-184", "issuetype": {"name": "Task"}}


def write(line):
    start = time.perf_counter()
    body = json.dumps({"fields": FIELDS}).encode()
    line.request("POST", "/rest/api/2/issue", body, {"Content-Type": "application/json"})
    answer = line.getresponse()
    assert (answer.status, "key" in json.load(answer)) == (201, True)
    return time.perf_counter() - start


if __name__ == "__main__":
    connection, warm_up, count = HTTPConnection(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
    print(statistics.median([write(connection) for _ in range(warm_up + count)][warm_up:]))
