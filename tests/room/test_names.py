import pytest
from hypothesis import given
from hypothesis import strategies as st

from looper import LooperError
from looper.room.names import free_name, loop_name, name_from


@pytest.mark.parametrize(
    "name", ["", "two words", "a:1", "../up", "<b>", "_x", "808", "1e3", "live", "x" * 49, "a\0"]
)
def test_what_strudel_could_not_play_is_refused(name):
    with pytest.raises(LooperError):
        loop_name(name)


def test_case_and_composition_do_not_matter():
    assert loop_name("Cafe\u0301-1") == loop_name("café-1") == "café-1"


def test_names_from_files():
    assert name_from("Voice Memo (2)") == "voice_memo_2"
    assert name_from("01") == "take_01"
    assert name_from("...") == "take"


@given(st.text())
def test_any_text_gives_a_name_and_a_second_one(text):
    name = name_from(text)
    assert loop_name(name) == name
    assert loop_name(free_name(name, {name, f"{name}_2"})) == f"{name}_3"
