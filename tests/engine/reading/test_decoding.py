import pytest

STORY = "Burst main\n\nThe café at 12 Rua Augusta in São Paulo sent “good wishes” to its twin in Zürich.\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "text", [STORY, "Camp at 40°N", "São Paulo", "It’s raining", "„Gruß“ aus Köln", "x " * 70_000 + "café"], ids=len
)
def test_text_is_equal_in_common_encodings(read_document, text, encoding, line_ending):
    document = read_document("Café notes.TXT", text.replace("\n", line_ending).encode(encoding))
    assert (document.text, document.problems) == (text, [])


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Floods hit Łódź and Kraków on Monday.", "cp1250"),
        ("Floods hit São Paulo and Zürich.", "mac_roman"),
        ("Snow in Москва.", "cp1251"),
        ("東京で地震がありました。", "shift_jis"),
    ],
)
def test_other_code_page_is_reported_unless_named(read_document, text, encoding):
    assert "ENCODING" in read_document("a.txt", text.encode(encoding)).problems[0]
    document = read_document("a.txt", encoding=encoding)
    assert (document.text, document.problems) == (text, [])


def test_byte_order_mark_overrules_named_encoding(read_document):
    assert read_document("a.txt", "Москва".encode("utf-16"), encoding="cp1251").text == "Москва"


def test_invalid_byte_costs_one_character_and_is_reported(read_document):
    document = read_document("a.txt", "Rain in São Paulo. It".encode() + b"\x92s wet.")
    assert document.text == "Rain in São Paulo. It\ufffds wet."
    assert "ENCODING" in document.problems[0]


def test_row_in_another_encoding_is_reported_however_late(read_documents):
    rows = "text\nZürich\nKöln\n".encode("cp1252") + b"Leeds is a city in the north\n" * 100 + "Bogotá\n".encode()
    documents = read_documents("a.csv", rows)
    assert [index for index, document in enumerate(documents) if "ENCODING" in str(document.problems)] == [0, 1]
    assert documents[-1].text == "Bogotá"
