import zipfile

import pytest

from placelens.engine.core.errors import InputError


def format_feature(key, name, aliases, feature_class, code, population, lat="38.7"):
    return "\t".join([key, name, name, aliases, lat, "-98.9", feature_class, code, *[""] * 6, population, *[""] * 4])


def test_features_and_postcodes_are_imported(build, tmp_path):
    rows = [
        format_feature("1", "Millbrook", "MBK,Mill Brook", "P", "PPL", "1200"),
        format_feature("2", "Fen School", "", "S", "SCH", "0"),
        format_feature("3", "Oldtown", "", "P", "PPLQ", "0"),
        format_feature("4", "Nowhere", "", "P", "PPL", "0", lat="138.7"),
    ]
    with zipfile.ZipFile(tmp_path / "XX.zip", "w") as archive:
        archive.writestr("readme.txt", "About this dump")
        archive.writestr("XX.txt", "\n".join(rows))
    (tmp_path / "postal.txt").write_text("\t".join(["US", "67544", "Millbrook", *[""] * 6, "38.7", "-98.9", "4"]))
    built = build(geonames=[tmp_path / "XX.zip", tmp_path / "postal.txt"])
    assert [(entry.key, entry.population) for entry in built.find_entries("Mill Brook")] == [("geonames:1", 1200)]
    assert built.find_best_place("Fen School").precision == "venue"
    assert built.find_entries("67544")
    assert not any(map(built.find_entries, ("MBK", "Oldtown", "Nowhere")))
    assert any("Invalid rows skipped: 1; line 4" in line for line in built.log)


def test_other_text_file_is_rejected(build, tmp_path):
    (tmp_path / "other.txt").write_text("name,lat,lon")
    with pytest.raises(InputError, match="line 1 has 1 columns"):
        build(geonames=[tmp_path / "other.txt"])
