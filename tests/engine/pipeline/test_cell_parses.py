"""Cells that differ only in their digits share one parse."""

import random

from placelens.engine.addresses.address_locale import AddressLocale
from placelens.engine.pipeline.cell_parses import CellParser, parse_cell_address

FORMATS = [
    "{} Main St", "{} block of Elm", "{}00 block Island Road", "{} 1/2 Oak Ave, Apt {}", "{}-{} {}th Street",
    "{} Elm St, Dayton, OH {}", "{}.0 Elm St {}.0", "Route {} & {}nd Ave", "Hauptstraße {}a, {} Bonn", "{}/{} High St",
    "Calle Mayor, {}, {} Madrid", "{} rue du {} Mai {}", "{} Pine Rd {}-{}-{}", "{} miles north of {} Elm St",
]  # fmt: skip


def describe_mention(mention):
    return mention and (mention.kind, mention.text, [(part.label, part.start, part.end) for part in mention.parts])


def test_shared_parse_equals_own_parse():
    generator = random.Random(1)
    for _ in range(1500):
        numbers = [
            generator.choice([1, 10, 100]) * generator.randrange(10 ** generator.randint(1, 4)) for _ in range(4)
        ]
        text = generator.choice(FORMATS).format(*numbers)
        locale = AddressLocale(*generator.choice([("en", "US"), ("de", "DE"), ("es", "ES")]))
        expected = CellParser(text, "", locale).parse_address()
        assert describe_mention(parse_cell_address(text, "", locale)) == describe_mention(expected), text


def test_block_of_untyped_street_is_no_postcode():
    assert parse_cell_address("5100 block of Hutchinson", "", AddressLocale()).kind == "block"
