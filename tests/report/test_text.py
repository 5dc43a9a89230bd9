import pytest

from afterwrite.report.language import Language
from afterwrite.report.text import visible


def test_characters_that_hide_or_reorder_text_are_spelled_out():
    assert visible("a\u202eb\0\x1b\u200b\ud800\uffff") == "a[U+202E]b[U+0000][U+001B][U+200B][U+D800][U+FFFF]"
    assert visible("Größe\t3\xa0m\r\n日本") == "Größe\t3\xa0m\n日本"


@pytest.mark.parametrize(
    ("share", "unlike", "text"),
    [
        (1, None, "100%"),
        (0, None, "0%"),
        (2 / 3, None, "66.7%"),
        (0.9999, None, "99.99%"),
        (0.0001, None, "0.01%"),
        (0.8996, 0.9, "89.96%"),
        (0.9, 0.9, "90%"),
    ],
)
def test_a_rate_never_looks_like_a_mark_that_it_missed(share, unlike, text):
    assert Language("en").percent(share, unlike) == text


def test_german_numbers():
    assert (Language("de").percent(0.125), Language("de").count(10_000)) == ("12,5\xa0%", "10.000")
