from placelens.engine.text.line_wrapping import split_blocks, unwrap_lines

TEXT = "Roads in\nLeeds"


def test_incomplete_line_continues_its_block_but_keeps_its_line_break():
    text = f"Floods\n{TEXT}\n- York\n"
    assert unwrap_lines(text) == text
    assert [text[start:end] for start, end in split_blocks(text)] == ["Floods", TEXT, "- York", ""]
