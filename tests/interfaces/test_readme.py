import re

from placelens.engine.core.paths import PACKAGE_DIRECTORY


def test_python_example_places_both_notes():
    (example,) = re.findall(r"```python\n(.*?)```", (PACKAGE_DIRECTORY / "README.md").read_text("utf-8"), re.DOTALL)
    namespace = {}
    exec(example, namespace)
    assert namespace["points"]["place"].str.partition(",")[0].tolist() == ["Eiffel Tower", "Milan"]
