import json
import subprocess
import sys

from afterwrite.runner.settings.shell_words import shell_words


def read_by_a_shell(words, **variables):
    assert words.isprintable()
    echo = f"'{sys.executable}' -Sc 'import json, sys; print(json.dumps(sys.argv[1:]))' {words}"
    return json.loads(subprocess.check_output(echo, shell=True, env=variables))


def test_a_shell_reads_back_what_was_chosen():
    command = ("python", "-c", "print('a\\b')\n\tprint(\"$HOME\" % `é`)", "", "{task}")
    choices = {
        "command": command,
        "claim": "text:^DONE$",
        "service": True,
        "chat": None,
        "setup": ("make", "a b"),
    }
    assert read_by_a_shell(shell_words(choices | {"local_ports": [1, 2]}, ())) == [
        *("--claim", "text:^DONE$", "--service", "--setup", "make 'a b'"),
        *("--local-port", "1", "--local-port", "2", "--", *command),
    ]


def test_a_secret_comes_from_its_variable_or_is_a_dummy():
    env = {"API_KEY": "hunter2hunter2", "DB": "postgres://me:swordfish9@db/a b", "CREDENTIALS": __file__}
    words = shell_words({"env": env}, {"hunter2hunter2", "swordfish9", __file__})
    assert "hunter2" not in words
    assert read_by_a_shell(words, API_KEY="the real one")[1::2] == [
        "API_KEY=the real one",
        "DB=postgres://me:dummy@db/a b",
        f"CREDENTIALS={__file__}",
    ]
