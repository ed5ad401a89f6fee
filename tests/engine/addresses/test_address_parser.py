import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from placelens.engine.addresses.address_locale import AddressLocale
from placelens.engine.addresses.address_parser import parse_location, parse_names, parse_streets
from placelens.engine.languages import list_language_codes


def format_mention(mention):
    return " ".join([mention.kind, *(f"[{part.label[0]} {part.text}]" for part in mention.parts)])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1500 Market St", "address [n 1500] [s Market St]"),
        ("1,500 Market St #4B", "address [n 1,500] [s Market St]"),
        ("12, High Street", "address [n 12] [s High Street]"),
        ("Apt 4, 221B Mill Lane, Leeds LS1 4AP", "address [n 221B] [s Mill Lane] [a Leeds] [p LS1 4AP]"),
        ("3/14 Quay St, Ballarat VIC 3350", "address [n 14] [s Quay St] [a Ballarat] [a VIC] [p 3350]"),
        ("100 Main St West Chester PA 19380", "address [n 100] [s Main St] [a West Chester] [a PA] [p 19380]"),
        ("100 Main Ave St Louis MO", "address [n 100] [s Main Ave] [a St Louis] [a MO]"),
        ("100 Oak Ct Hartford CT", "address [n 100] [s Oak Ct] [a Hartford] [a CT]"),
        ("100 Ocean Dr Miami FL 33139", "address [n 100] [s Ocean Dr] [a Miami] [a FL] [p 33139]"),
        ("100 Market San Diego CA", "address [n 100] [s Market] [a San Diego] [a CA]"),
        ("100 Elm Avenue, N.W., Washington, D.C.", "address [n 100] [s Elm Avenue, N.W.] [a Washington] [a D.C.]"),
        ("4500 US Highway 1 Trenton NJ", "address [n 4500] [s US Highway 1] [a Trenton] [a NJ]"),
        ("300 S 400 E Salt Lake City UT", "address [n 300] [s S 400 E] [a Salt Lake City] [a UT]"),
        ("100 Avenue B 4F New York", "address [n 100] [s Avenue B] [a New York]"),
        ("10 Malcolm X Blvd", "address [n 10] [s Malcolm X Blvd]"),
        ("5 Mill Rd, Elkins Park", "address [n 5] [s Mill Rd] [a Elkins Park]"),
        ("5 Mill Rd, East Wing, Dayton", "address [n 5] [s Mill Rd] [v East Wing] [a Dayton]"),
        ("89-40 212 ST", "address [n 89-40] [s 212 ST]"),
        ("Mühlenweg 12, Passau", "address [s Mühlenweg] [n 12] [a Passau]"),
        ("Town Hall, 5 Mill Rd", "address [v Town Hall] [n 5] [s Mill Rd]"),
        ("75 Fox Street (at Kiln Rd)", "address [n 75] [s Fox Street] [s Kiln Rd]"),
        ("12 Block Island Road", "address [n 12] [s Block Island Road]"),
        ("2300 BLOCK ST ALBANS ST", "block [n 2300] [s ST ALBANS ST]"),
        ("1200 BLK N 52ND ST", "block [n 1200] [s N 52ND ST]"),
        ("first block of Elm St in Dayton", "block [n first] [s Elm St] [a Dayton]"),
        ("191 ST AT JAMAICA AVE", "intersection [s 191 ST] [s JAMAICA AVE]"),
        ("SW corner of 5th & Pine", "intersection [s 5th] [s Pine]"),
        ("I-45 at Exit 38", "intersection [s I-45] [s Exit 38]"),
        ("Pine b/w 4th & 5th", "segment [s Pine] [s 4th] [s 5th]"),
        ("Kwikmart on Route 59, Naperville", "venue [v Kwikmart] [s Route 59] [a Naperville]"),
        ("Mill Lane, Ryhall", "street [s Mill Lane] [a Ryhall]"),
    ],
)
def test_parse_location_labels_parts(text, expected):
    assert format_mention(parse_location(text)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Hauptstr. 5, 10115 Berlin", "address [s Hauptstr.] [n 5] [p 10115] [a Berlin]"),
        ("Straße des 17. Juni 135 Berlin", "address [s Straße des 17. Juni] [n 135] [a Berlin]"),
        ("Am Markt 3a, D-52062 Aachen", "address [s Am Markt] [n 3a] [p 52062] [a Aachen]"),
        ("Ecke Kant-/Leibnizstraße", "intersection [s Kant-] [s Leibnizstraße]"),
        ("Parkweg zwischen Amselweg und Rosengasse", "segment [s Parkweg] [s Amselweg] [s Rosengasse]"),
        ("5, rue Gambetta 62000 Arras Cedex", "address [n 5] [s rue Gambetta] [p 62000] [a Arras]"),
        ("12 bis, place de la République, Lyon", "address [n 12 bis] [s place de la République] [a Lyon]"),
        ("10 rue du 8 Mai 1945, 75010 Paris", "address [n 10] [s rue du 8 Mai 1945] [p 75010] [a Paris]"),
        ("Rue de la Loi 16, 1000 Bruxelles", "address [s Rue de la Loi] [n 16] [p 1000] [a Bruxelles]"),
        ("Calle Mayor, 5, 3º B, 28013 Madrid", "address [s Calle Mayor] [n 5] [p 28013] [a Madrid]"),
        ("C/Alcalá, nº 42", "address [s C/Alcalá] [n 42]"),
        ("Av. Entre Ríos 123, Buenos Aires", "address [s Av. Entre Ríos] [n 123] [a Buenos Aires]"),
        ("Calle Goya esquina con Serrano", "intersection [s Calle Goya] [s Serrano]"),
        ("Carrera 7 con Calle 72, Bogotá", "intersection [s Carrera 7] [s Calle 72] [a Bogotá]"),
        (
            "Rua 24 de Outubro, 100 - Centro, Canoas - RS",
            "address [s Rua 24 de Outubro] [n 100] [a Centro] [a Canoas] [a RS]",
        ),
        ("Rua Lima e Silva, 20, apto 12", "address [s Rua Lima e Silva] [n 20]"),
        ("P.zza Duomo, 12/A, 20121 Milano (MI)", "address [s P.zza Duomo] [n 12/A] [p 20121] [a Milano] [a MI]"),
        ("Damrak 1, 1012 LG Amsterdam", "address [s Damrak] [n 1] [p 1012 LG] [a Amsterdam]"),
        ("Nørregade 12, 1165 København", "address [s Nørregade] [n 12] [p 1165] [a København]"),
        ("100 Via Del Mar, San Diego, CA", "address [n 100] [s Via Del Mar] [a San Diego] [a CA]"),
        ("Via Verde Ave and Main St", "intersection [s Via Verde Ave] [s Main St]"),
    ],
)
def test_parse_location_selects_language_by_street_type(text, expected):
    assert format_mention(parse_location(text)) == expected


@pytest.mark.parametrize(
    "text",
    [
        "", "Winnipeg", "Paris, Texas", "Trinidad and Tobago", "East St Louis, IL", "Federal Way, WA", "7 Eleven",
        "Three Rivers, Michigan", "10 miles north of Greeley", "12TH & CAMBRIA RECREATION CENTER", "PO Box 12",
        "Elm Street School", "Man shot near Broad Street", "19104", "1 Main St " * 100,
        "1012 AB Amsterdam", "Mauritius / Savanne / Chemin Grenier", "Volendam 2020",
    ],
)  # fmt: skip
def test_parse_location_rejects_ambiguous_text(text):
    assert parse_location(text) is None


def test_parse_names_returns_venue_and_area_parses():
    assert [format_mention(mention) for mention in parse_names("Kiln End, Dayton OH")] == [
        "venue [v Kiln End] [a Dayton] [a OH]",
        "area [a Kiln End] [a Dayton] [a OH]",
        "venue [v Kiln End, Dayton OH]",
    ]
    assert [format_mention(mention) for mention in parse_names(" 19104 ")] == ["postcode [p 19104]"]


WORDS = """1 12 250 89-40 ² ½ 3rd first one hundred N S. NW west St st. Ave streets Market Broad Orchard
    Kwikmart block of BLK and & / at on in between b/w to , ; ( ) #
    apt - . PA 19104 Route I-70 exit the School ' é İ"""
CELLS = st.lists(st.sampled_from([*WORDS.split(), " ", "\n"]), max_size=8).map(" ".join) | st.text(max_size=30)


@settings(derandomize=True, max_examples=1500, deadline=None, database=None)
@given(CELLS)
def test_any_cell_gives_ordered_parts_and_valid_places(town, cell):
    for mention in filter(None, [parse_location(cell), parse_streets(cell), *parse_names(cell)]):
        assert cell[mention.start : mention.end] == mention.text
        assert all(cell[part.start : part.end] == part.text and part.text.strip() for part in mention.parts)
        offsets = [offset for part in mention.parts for offset in (part.start, part.end)]
        assert offsets == sorted(offsets)
        assert all(0 <= place.confidence < 1 and place.radius_m > 0 for place in town.matcher.match(mention))


FOREIGN_WORDS = """Hauptstr. Straße Ecke zwischen und am 5 12-14 3º 1012 AB 10115 rue de la l' bis à angle Calle C/ nº y
    esquina con entre s/n Rua e com Via P.zza hoek in laan , ; ( ) & / - # Mai"""
LOCALES = [AddressLocale(code, country) for code in list_language_codes() for country in ("", "BE")]


@settings(derandomize=True, max_examples=1500, deadline=None, database=None)
@given(st.lists(st.sampled_from(FOREIGN_WORDS.split()), max_size=8).map(" ".join), st.sampled_from(LOCALES))
def test_any_cell_in_any_locale_gives_ordered_parts(cell, locale):
    for mention in filter(
        None, [parse_location(cell, locale), parse_streets(cell, locale), *parse_names(cell, locale)]
    ):
        assert all(cell[part.start : part.end] == part.text and part.text.strip() for part in mention.parts)
        offsets = [offset for part in mention.parts for offset in (part.start, part.end)]
        assert offsets == sorted(offsets)


def test_state_and_postcode_are_not_state_route():
    assert parse_location("Sacred Heart Church, Queens Village, NY 11428") is None
