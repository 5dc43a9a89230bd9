"""`make frameworks`: measures the four examples, keeps the runs, and writes the tables into the manual."""

from tests.frameworks.measuring import HEADS, NAMES, PAGE, ROOT, line, rows, with_table

tables = {name: line(head) + line(["---"] * len(head)) for name, head in HEADS.items()}
for framework, (title, _) in NAMES.items():
    print(f"{title} …", flush=True)
    for name, lines in rows(framework, ROOT / "runs/frameworks").items():
        tables[name] += "".join(lines)
for name, table in tables.items():
    print(f"\n{table}", end="")
    PAGE.write_text(with_table(PAGE.read_text(), name, table))
