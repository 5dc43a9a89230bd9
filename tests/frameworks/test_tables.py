"""The manual's tables about agent frameworks say what the examples do."""

import pytest

from tests.frameworks.measuring import NAMES, PAGE, rows


@pytest.mark.extended
@pytest.mark.parametrize("framework", NAMES)
def test_the_mended_example_passes_and_the_manual_has_the_measured_rows(framework, tmp_path):
    measured = [row for lines in rows(framework, tmp_path).values() for row in lines]
    page = PAGE.read_text().splitlines(keepends=True)
    assert measured == [row for row in page if row.startswith(f"| {NAMES[framework][0]} |")]
