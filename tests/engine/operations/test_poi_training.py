import json
import zipfile

import pytest

from placelens.engine.operations.poi_training import PoiFields, train_poi_model
from placelens.engine.poi.model_file import HEADER_NAME

DISHES = [
    "paellas",
    "churros",
    "tortillas",
    "croquetas",
    "empanadas",
    "gambas",
    "ensaladas",
    "sardinas",
    "tartas",
    "sopas",
]


@pytest.mark.parametrize(("language", "expected"), [(None, "es"), ("pt", "pt")])
def test_model_has_language_of_its_tips_unless_overridden(tmp_path, language, expected):
    rows = [
        f"{dish},{40.4 + index / 50},-3.7,Aquí sirven las mejores {dish} de toda la ciudad desde hace {count} años"
        for index, dish in enumerate(DISHES)
        for count in range(10)
    ]
    posts = tmp_path / "posts.csv"
    posts.write_text("\n".join(["venue,lat,lon,text", *rows]), encoding="utf-8")
    train_poi_model(posts, None, tmp_path / "model.poi", PoiFields(), language=language)
    with zipfile.ZipFile(tmp_path / "model.poi") as archive:
        assert json.loads(archive.read(HEADER_NAME))["language"] == expected
