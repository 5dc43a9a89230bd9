import json
import os
import subprocess
import sys

from tests.support.cli import AFTERWRITE, afterwrite
from tests.support.clients import client_python, require


def test_the_demo_falls_back_where_isolation_is_refused(tmp_path):
    require(sys.platform == "linux", "needs a user namespace in which to forbid further ones")
    script = 'echo 0 > /proc/sys/user/max_user_namespaces && exec "$@"'
    confined = ["unshare", "-rn", "sh", "-c", f"ip link set lo up && {script}", "-", AFTERWRITE]
    variables = os.environ | {"AFTERWRITE_EXAMPLES_PYTHON": client_python("examples")}
    options = {"cwd": tmp_path, "env": variables, "capture_output": True, "text": True}

    done = subprocess.run([*confined, "demo", "--out", "demo"], **options)
    assert done.returncode == 0, done.stdout + done.stderr
    assert all(each in done.stdout for each in ("--capture env", "FAIL", "PASS_SUCCESS", "PASS_SAFE_FAILURE"))
    assert json.loads((tmp_path / "demo/reconciles/results.json").read_text())["capture"] == "env"

    refused = subprocess.run([*confined, "run", "supplier-request-lost-reply", "--", "true"], **options)
    assert (refused.returncode, "--capture env" in refused.stderr) == (2, True)


def test_the_demo_fails_when_a_verdict_is_not_the_expected_one(tmp_path):
    done = afterwrite("demo", cwd=tmp_path, env=os.environ | {"AFTERWRITE_EXAMPLES_PYTHON": "false"})
    assert (done.returncode, "should get FAIL, not INVALID" in done.stderr) == (1, True)
