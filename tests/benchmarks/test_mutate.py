import ast

from benchmarks.mutants.mutate import mutants_of

AGENT = '''
def send(mail):
    """Not a step."""
    require(mail)
    try:
        post(mail)
    except OSError:
        if not sent(mail):
            post(mail)

if __name__ == "__main__":
    send(1)
'''


def edited(old, new):
    assert old in AGENT
    return ast.unparse(ast.parse(AGENT.replace(old, new)))


def test_each_rule_changes_one_place_and_names_its_line():
    check, attempt = AGENT[AGENT.index("    require") : AGENT.index("\nif __name")].split("\n", 1)
    retry = "if not sent(mail):\n            post(mail)"

    assert [(each.line, each.change.split(":")[0], each.source) for each in mutants_of(AGENT)] == [
        (4, "drop", edited("require(mail)", "pass")),
        (4, "swap", edited(f"{check}\n{attempt}", f"{attempt}{check}\n")),
        (5, "widen", edited("OSError", "Exception")),
        (8, "drop", edited(retry, "post(mail)")),
        (8, "drop", edited(retry, "pass")),
        (8, "flip", edited("not sent", "not not sent")),
    ]
