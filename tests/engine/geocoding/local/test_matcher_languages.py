import pytest


def build_town(build, grid, names):
    """Build two east-west streets and two north-south streets, with house number 12 on the first."""
    lines = [
        grid.create_line((0, 0), (1, 0), (3, 0), (4, 0)),
        grid.create_line((0, 5), (1, 5), (3, 5), (4, 5)),
        grid.create_line((1, -1), (1, 0), (1, 5), (1, 6)),
        grid.create_line((3, -1), (3, 0), (3, 5), (3, 6)),
    ]
    return build(
        ("streets", "streets", "name", list(zip(lines, names))),
        ("addresses", "points", "NUMBER STREET", [(grid.create_point(2, 0.1), "12", names[0])]),
    )


TOWNS = {
    "de": ["Mühlenstraße", "Goetheplatz", "Robert-Koch-Straße", "Kantstraße"],
    "es": ["Avenida José Mesa y López", "Calle Galicia", "Calle Doctor Ruiz", "Calle Néstor de la Torre"],
    "fr": ["Rue de l'Église", "Avenue Foch", "Boulevard du Général Leclerc", "Rue Saint-Roch"],
    "pt": ["Rua Doutor Flores", "Rua das Flores", "Avenida Senador Salgado Filho", "Rua Vinte e Quatro de Maio"],
}


@pytest.fixture(scope="module")
def towns(build, grid):
    return {code: build_town(build, grid, names) for code, names in TOWNS.items()}


def test_gazetteer_stores_detected_language(towns):
    assert {code: town.matcher.locale.language_code for code, town in towns.items()} == {code: code for code in TOWNS}


@pytest.mark.parametrize(
    ("code", "text", "precision", "x", "y"),
    [
        ("de", "Mühlenstr. 12", "address", 2, 0.1),
        ("de", "12 Muehlenstr.", "address", 2, 0.1),
        ("de", "Mühlen-/Kantstraße", "intersection", 3, 0),
        ("de", "Muhlenstrasse Ecke Robert-Koch-Str.", "intersection", 1, 0),
        ("de", "Mühlenstr. zwischen Kantstr. und Robert-Koch-Str.", "segment", 2, 0),
        ("es", "Av. Mesa y López esquina con Dr. Ruiz", "intersection", 1, 0),
        ("es", "Calle Galicia y Ruiz", "intersection", 1, 5),
        ("fr", "12 R DE L EGLISE", "address", 2, 0.1),
        ("fr", "angle av. Foch et bd Leclerc", "intersection", 1, 5),
        ("pt", "R DR FLORES & AV SEN SALGADO FILHO", "intersection", 1, 0),
        ("pt", "Rua das Flores com Av. Salgado Filho", "intersection", 1, 5),
        ("pt", "R. Dr. Flores x R. 24 de Maio", "intersection", 3, 0),
    ],
)
def test_match_locates_each_notation(towns, grid, code, text, precision, x, y):
    place = towns[code].find_best_place(text)
    assert place.precision == precision
    assert grid.compute_error_m(place, x, y) < 20


def test_joined_type_is_part_of_name(towns):
    assert towns["de"].find_best_place("Goethestraße") is None


def test_street_without_house_numbers_outranks_similar_name_that_has_number(build, grid):
    town = build_town(build, grid, ["Galileo Street", "Galilea Street", "Oak Street", "Elm Street"])
    place = town.find_best_place("12 Galilea Street")
    assert (place.name, place.precision) == ("Galilea Street", "street")
