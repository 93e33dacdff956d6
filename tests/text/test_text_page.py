import re
from pathlib import Path

PAGE = (Path(__file__).parents[2] / "docs/text.md").read_text(encoding="utf-8")


def test_the_python_example_runs():
    names = {}
    exec(re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1], names)
    for name in ("beep", "sung", "asked"):
        assert 0.03 < names[name].std() < 0.2, name
