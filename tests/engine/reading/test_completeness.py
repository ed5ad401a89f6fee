"""Every non-empty cell or paragraph of a generated file is in a document or in a problem; hidden text is in neither."""

import csv
import io
import json
import random
from itertools import count

import openpyxl
import pytest

from placelens.engine.reading.file_parser import list_tables
from placelens.engine.reading.inputs import ReadOptions

SEEDS = range(150)
COLUMN_NAMES = ["id", "text", "Post", "comment", "location", "town", "date", "kind", "Widget", "note", "street", ""]


class Generator:
    """Creates values that each contain a unique word."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.visible_words, self.hidden_words, self.sentence_words = [], [], []
        self._numbers = count(1000)

    def create_word(self, is_hidden=False):
        word = "Qu" + "".join("abcdefghij"[int(digit)] for digit in str(next(self._numbers)))
        (self.hidden_words if is_hidden else self.visible_words).append(word)
        return word

    def create_sentence(self):
        self.sentence_words.append(self.create_word())
        template = self.random.choice(["A water main broke in {} on Monday.", 'Crews said "stay out" of {}, for now.'])
        return template.format(self.sentence_words[-1])

    def create_value(self):
        factories = [self.create_word, self.create_sentence, lambda: self.random.choice([*COLUMN_NAMES, "7", "2024"])]
        return self.random.choice(factories)()

    def create_grid(self):
        rows = []
        for _ in range(self.random.randint(1, 3)):
            width = self.random.randint(1, 4)
            rows += [[self.create_value()] for _ in range(self.random.choice([0, 0, 1, 2]))]
            rows += [self.random.sample(COLUMN_NAMES, width)] * self.random.randint(0, 1)
            for _ in range(self.random.randint(1, 5)):
                rows.append([self.create_value() for _ in range(width + self.random.choice([0, 0, 0, 0, 1, -1]))])
            rows += [[]] * self.random.randint(0, 1)
        return rows

    def create_json(self, depth=0):
        kind = self.random.choice(["list", "object", "object"] + ["value"] * 2 * depth)
        if kind == "value" or depth == 4:
            return self.create_value()
        items = [self.create_json(depth + 1) for _ in range(self.random.randint(1, 3))]
        keys = self.random.sample([*COLUMN_NAMES, "Text", "a1", "2024-03-01", "0", "1", "data"], len(items))
        return items if kind == "list" else dict(zip(keys, items, strict=True))

    def create_html(self, depth=0):
        if self.random.random() < 0.1:
            template = self.random.choice(
                ["<p hidden>{}</p>", '<div style="display: none"><p>{}</p></div>', "<del>{}</del>", "<!-- {} -->"]
            )
            return template.format(self.create_word(is_hidden=True))
        if depth == 3 or self.random.random() < 0.25 * depth:
            template = self.random.choice(
                ["<p>{}</p>", "<h2>{}</h2>", '<ul><li><a href="/">{}</a></ul>', "<table><tr><td>{}<td>x</table>", "{} "]
            )
            return template.format(self.create_value())
        tag = self.random.choice(["div", "article", "section", "main", "aside", "figure", "nav", "footer", "details"])
        return f"<{tag}>{''.join(self.create_html(depth + 1) for _ in range(self.random.randint(1, 3)))}</{tag}>"

    def check_documents(self, documents, header_cells=()):
        reported = " ".join(problem for document in documents for problem in document.problems)
        texts = " ".join(document.text for document in documents)
        assert "damaged" not in reported
        assert [word for word in self.visible_words if word not in str([*map(vars, documents), header_cells])] == []
        assert [word for word in self.sentence_words if word not in texts + reported] == []
        assert [word for word in self.hidden_words if word in str(list(map(vars, documents)))] == []


def list_header_cells(path):
    """The name of a text column is in the log, not in the documents."""
    return [table.read_columns for table in list_tables(path, path.name, ReadOptions())]


@pytest.mark.parametrize("separator", ",;\t")
def test_delimited_file_loses_no_cell(read_documents, tmp_path, separator):
    for seed in SEEDS:
        generator, buffer = Generator(seed), io.StringIO()
        csv.writer(buffer, delimiter=separator).writerows(generator.create_grid())
        documents = read_documents(tmp_path / "a.csv", buffer.getvalue())
        generator.check_documents(documents, list_header_cells(tmp_path / "a.csv"))


def test_workbook_loses_no_cell(read_documents, tmp_path):
    for seed in SEEDS[:30]:
        generator, workbook, buffer = Generator(seed), openpyxl.Workbook(), io.BytesIO()
        for row in generator.create_grid():
            workbook.active.append(row)
        workbook.active.append([generator.create_word(is_hidden=True)])
        workbook.active.row_dimensions[workbook.active.max_row].hidden = True
        workbook.save(buffer)
        documents = read_documents(tmp_path / "a.xlsx", buffer.getvalue())
        generator.check_documents(documents, list_header_cells(tmp_path / "a.xlsx"))


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
def test_json_loses_no_value(read_documents, name):
    for seed in SEEDS:
        generator = Generator(seed)
        generator.check_documents(read_documents(name, json.dumps(generator.create_json())))


def test_web_page_loses_no_paragraph(read_documents):
    for seed in SEEDS:
        generator = Generator(seed)
        generator.check_documents(read_documents("a.html", generator.create_html() + generator.create_html()))
