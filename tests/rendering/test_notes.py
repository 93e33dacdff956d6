import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from looper import LooperError
from looper.rendering.notes import Step, midi, parse_notes


@pytest.mark.parametrize(
    ("name", "number"),
    [("c3", 48), ("C#3", 49), ("cs3", 49), ("eb4", 63), ("bb2", 46), ("a", 57), ("60.5", 60.5)],
)
def test_names_are_spelt_as_in_strudel(name, number):
    assert midi(name) == number


def test_steps_share_the_length():
    expected = [Step(0, 0.25, (48,)), Step(0.25, 0.5, ()), Step(0.5, 1, (48, 52))]
    assert parse_notes("c3 ~ [c3, e3]@2") == parse_notes([48, None, "c3,e3@2"]) == expected


@pytest.mark.parametrize("melody", ["", "h3", "c3 <e3>", "c3@0", "c3,", 200, float("nan"), [[1]]])
def test_anything_else_is_refused(melody):
    with pytest.raises(LooperError):
        parse_notes(melody)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text("abcsf#0139 ~-,@.[]e", max_size=12))
def test_any_text_is_refused_or_fills_the_length(text):
    try:
        steps = parse_notes(text)
    except LooperError:
        return
    assert [step.begin for step in steps] == [0, *(step.end for step in steps[:-1])]
    assert steps[-1].end == pytest.approx(1)
    assert all(0 <= pitch <= 127 for step in steps for pitch in step.pitches)
