"""`make frameworks`: measures the four examples, keeps the runs, and writes the tables into the manual."""

import re

from tests.frameworks.measuring import HEADS, NAMES, PAGE, ROOT, line, rows

tables = {name: line(head) + line(["---"] * len(head)) for name, head in HEADS.items()}
for framework, (title, _) in NAMES.items():
    print(f"{title} …", flush=True)
    for name, lines in rows(framework, ROOT / "runs/frameworks").items():
        tables[name] += "".join(lines)
for name, table in tables.items():
    print(f"\n{table}", end="")
    place = rf"(?s)(?<=<!-- {name} -->\n).*?(?=<!-- end -->)"
    PAGE.write_text(re.sub(place, lambda _, table=table: table, PAGE.read_text()))
