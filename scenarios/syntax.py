"""Names the likely cause of a YAML syntax error."""

import re

from .text import printable, quoted

_FORBIDDEN_CHARACTER = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ufffe\uffff]")
_BY_LINE = (
    (r"^[ -]*\t", "The line is indented with a tab. YAML needs spaces."),
    (r"^\s*\u00a0|[:-]\u00a0", "The line holds a no-break space, as pasted text does. Type a plain space."),
    (r"^```", "The line is a Markdown code fence. Remove it, and the closing one."),
    (r"^(<{7}|={7}|>{7})", "The file holds the marks of a merge conflict."),
)
_BY_PROBLEM = (
    ("escape|hexdecimal", "A backslash is special in double quotes. Use single quotes."),
    ("mapping values are not allowed", 'Put text that holds ": " in quotes, and check the indentation.'),
    ("alias|anchor|cannot start any token", "Put text that begins with * & @ % or ` in quotes."),
    ("quoted scalar", "A closing quote is missing."),
    ("flow", "Look for a missing bracket or comma. In brackets, text that holds , [ ] { } needs quotes."),
    ("simple key", 'A key needs ": " after it, with the space.'),
    ("block", "Check the indentation, and put text that begins with a quote or a bracket in quotes."),
)


def explain_syntax(error: Exception, text: str, name: str) -> str:
    if found := _FORBIDDEN_CHARACTER.search(text):
        line = text.count("\n", 0, found.start()) + 1
        return f"{name}:{line}: holds the control character {quoted(found[0])}. Remove it."
    problem = str(getattr(error, "problem", None) or error)
    context = str(getattr(error, "context", None) or "")
    lines = text.split("\n")
    marks = (getattr(error, mark, None) for mark in ("problem_mark", "context_mark"))
    rows: list[int] = [min(mark.line, len(lines) - 1) for mark in marks if mark] or [0]
    # A key that lacks its plain space is noticed only in the next line.
    for row in (*rows, max(0, rows[0] - 1)):
        for pattern, cause in _BY_LINE:
            if re.search(pattern, lines[row]):
                return f"{name}:{row + 1}: is not valid YAML. {cause}"
    fix = next((fix for pattern, fix in _BY_PROBLEM if re.search(pattern, f"{context} {problem}")), "")
    # What was left open is a better place to look than where the parser noticed.
    row = rows[-1] if re.search("quoted scalar|flow|simple key", context) else rows[0]
    return printable(f"{name}:{row + 1}: is not valid YAML: {problem}. {fix}".strip())
