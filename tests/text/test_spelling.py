import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from looper import LooperError
from looper.text.lyrics import MAX_CHARACTERS, tidy
from looper.text.spelling import spell


@pytest.mark.parametrize(
    ("typed", "tidied"),
    [
        ("  two \t spaces ", "two spaces"),
        ("cafe\u0301", "café"),
        ("\u201cit\u2019s\u201d", '"it\'s"'),
        ("one\ntwo.\r\nthree\n", "one, two. three"),
        ("nul\x00l \ud800", "null"),
        ("[[h@loU]]", "((h@loU))"),
    ],
)
def test_texts_that_read_the_same_are_tidied_alike(typed, tidied):
    assert tidy(typed) == tidied


@pytest.mark.parametrize("text", ["", " \n", "?!...", "\N{GRINNING FACE}"])
def test_a_text_with_no_word_is_refused(text):
    with pytest.raises(LooperError, match="empty"):
        tidy(text)


def test_the_length_limit_is_exact():
    assert tidy("a" * MAX_CHARACTERS)
    with pytest.raises(LooperError, match="501 characters, and the most is 500"):
        tidy("a" * (MAX_CHARACTERS + 1))


@pytest.mark.parametrize(
    ("typed", "spelled"),
    [
        ("Hello", ["hello."]),
        ("Is it? Yes!", ["is it?", "yes!"]),
        ("“Naïve” café; don't", ["naive cafe, don't."]),
        ("2 cats & the 3rd dog", ["two cats and the third dog."]),
        ("1,200 or 2.5%", ["one thousand two hundred or two point five percent."]),
        ("well-known — or not", ["well known, or not."]),
        ("'so' \N{GRINNING FACE} nice,", ["so nice,"]),
    ],
)
def test_spelling(typed, spelled):
    assert spell(typed) == spelled


@given(st.text(max_size=60) | st.text("ab 019.,'?-\n", max_size=60))
def test_any_text_is_spelled_in_the_alphabet_or_refused(text):
    try:
        lines = spell(text)
    except LooperError:
        return
    assert all(re.fullmatch(r"([a-z']+,? )*[a-z']+[,.?!]", line) for line in lines)
    assert tidy(tidy(text)[:MAX_CHARACTERS]) == tidy(text)
