"""Builds resources/lexicon/en from WordNet 3.0: python -m placelens.training.lexicon.build /usr/share/wordnet"""

import argparse
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from placelens.engine.poi.lexicon import FREQUENCIES_FILE_NAME, LEXICON_DIRECTORY, PHRASES_FILE_NAME

PARTS_OF_SPEECH = ("noun", "verb", "adj", "adv")
# Two in five of WordNet's multi-word nouns are taxa, mostly in Latin. Edible ones are also in noun.food.
EXCLUDED_LEXICOGRAPHER_FILES = {"05": "noun.animal", "20": "noun.plant"}
MAX_PHRASE_LENGTH = 4
MAX_WORD_COUNT = 15_000
LICENSE_INDENT = "  "


def read_lines(path: Path, is_license: bool = False) -> list[str]:
    return [line for line in path.read_text("ascii").splitlines() if line.startswith(LICENSE_INDENT) == is_license]


def extract_phrases(wordnet_directory: Path) -> Iterator[str]:
    for line in read_lines(wordnet_directory / "data.noun"):
        _, lexicographer_file, _, lemma_count, *rest = line.split()
        lemmas = rest[: 2 * int(lemma_count, 16) : 2]
        for lemma in lemmas:
            words = re.split("[_-]", lemma.lower())
            if 1 < len(words) <= MAX_PHRASE_LENGTH and lexicographer_file not in EXCLUDED_LEXICOGRAPHER_FILES:
                yield " ".join(words)


def count_words(wordnet_directory: Path) -> Counter[str]:
    """Count the words of WordNet's sense-tagged corpus and of its example sentences."""
    counts: Counter[str] = Counter()
    for line in read_lines(wordnet_directory / "cntlist.rev"):
        sense, _, count = line.split()
        for word in re.findall("[a-z]+", sense.partition("%")[0]):
            counts[word] += int(count)
    for part in PARTS_OF_SPEECH:
        for line in read_lines(wordnet_directory / f"data.{part}"):
            for example in re.findall('"([^"]+)"', line):
                counts.update(re.findall("[a-z]+", example.lower().replace("'", "")))
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wordnet", type=Path, help="WordNet's dict directory, as in Debian's wordnet-base")
    wordnet_directory = parser.parse_args().wordnet
    word_counts = sorted(count_words(wordnet_directory).most_common(MAX_WORD_COUNT))
    files = {
        PHRASES_FILE_NAME: sorted(set(extract_phrases(wordnet_directory))),
        FREQUENCIES_FILE_NAME: [f"{word} {count}" for word, count in word_counts],
        "LICENSE": [
            re.sub(r"^\s*\d+", "", line).strip()
            for line in read_lines(wordnet_directory / "data.noun", is_license=True)
        ],
    }
    for name, lines in files.items():
        (LEXICON_DIRECTORY / "en" / name).write_text("\n".join(lines) + "\n", "utf-8", newline="\n")


if __name__ == "__main__":
    main()
