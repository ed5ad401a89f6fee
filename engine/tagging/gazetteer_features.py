"""The model's hashed table of toponyms, from which the network gets each word's membership and size class."""

from __future__ import annotations

import unicodedata
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

MAX_NAME_WORDS = 5
SIZE_CLASS_COUNT = 6
"""Size class 0 is no place, and 1 the smallest."""
MIN_LARGE_SIZE_CLASS = 3
_ROLE_COUNT = 5  # In no multiword name; or the first or a later word of one, which names a small or a large place.
GAZETTEER_CLASS_COUNT = SIZE_CLASS_COUNT * _ROLE_COUNT
_HASH_MULTIPLIER = np.uint32(0x9E3779B1)
_FILTER_SHIFT = np.uint32(11)
# The array names stored in names.npz.
_KEY_DELTAS_ARRAY = "gaps"
_SIZE_CLASSES_ARRAY = "sizes"


def hash_word(word: str) -> int:
    """Return a hash that ignores case and accents. Stored models depend on its exact value."""
    if not word.isascii():
        word = "".join(letter for letter in unicodedata.normalize("NFKD", word) if not unicodedata.combining(letter))
    return zlib.crc32(word.lower().replace("’", "'").encode())


@dataclass
class GazetteerFeatureTable:
    keys: NDArray[np.uint32]
    """The hashes of whole names, ascending."""
    size_classes: NDArray[np.uint8]

    @classmethod
    def from_names(cls, names: Iterable[tuple[Sequence[str], int]]) -> GazetteerFeatureTable:
        """Build the table from (words, size class) pairs. A repeated name keeps its largest size class."""
        size_by_key: dict[int, int] = {}
        for words, size_class in names:
            key = 0
            for word in words:
                key = (key * int(_HASH_MULTIPLIER) + hash_word(word)) % 2**32
            size_by_key[key] = max(size_class, size_by_key.get(key, 0))
        keys = sorted(size_by_key)
        return cls(np.array(keys, np.uint32), np.array([size_by_key[key] for key in keys], np.uint8))

    @classmethod
    def load(cls, path: Path) -> GazetteerFeatureTable:
        with np.load(path) as arrays:
            return cls(np.cumsum(arrays[_KEY_DELTAS_ARRAY], dtype=np.uint32), arrays[_SIZE_CLASSES_ARRAY])

    def save(self, path: Path) -> None:
        # Deltas between sorted keys are small, and compress far better than the keys.
        deltas = np.diff(self.keys, prepend=np.uint32(0))
        arrays: dict[str, Any] = {_KEY_DELTAS_ARRAY: deltas, _SIZE_CLASSES_ARRAY: self.size_classes}
        np.savez_compressed(path, **arrays)

    def classify_words(self, hashes: NDArray[np.uint32]) -> NDArray[np.int32]:
        """Return each word's gazetteer class: its size class as a name by itself, and its role in a multiword name.

        A hash of 0 marks a sentence boundary, which no name crosses.
        """
        roles = np.zeros(len(hashes), np.int32)
        keys, is_within_sentence = hashes, hashes != 0
        for length in range(2, MAX_NAME_WORDS + 1):
            last_hashes = hashes[length - 1 :]
            keys = keys[:-1] * _HASH_MULTIPLIER + last_hashes
            is_within_sentence = is_within_sentence[:-1] & (last_hashes != 0)
            size_classes = self._look_up_size_classes(keys) * is_within_sentence
            starts = np.flatnonzero(size_classes)
            first_role = np.where(size_classes[starts] >= MIN_LARGE_SIZE_CLASS, 3, 1)
            roles[starts] = first_role
            for offset in range(1, length):
                roles[starts + offset] = first_role + 1
        return roles * SIZE_CLASS_COUNT + self._look_up_size_classes(hashes)

    def _look_up_size_classes(self, keys: NDArray[np.uint32]) -> NDArray[np.uint8]:
        size_classes = np.zeros(len(keys), np.uint8)
        rows = np.flatnonzero(self._key_filter[keys >> _FILTER_SHIFT])
        indices = np.searchsorted(self.keys[:-1], keys[rows])
        size_classes[rows] = self.size_classes[indices] * (self.keys[indices] == keys[rows])
        return size_classes

    @cached_property
    def _key_filter(self) -> NDArray[np.bool_]:
        """Whether any key has these leading bits, which spares most look-ups the binary search."""
        key_filter = np.zeros(2**32 >> int(_FILTER_SHIFT), np.bool_)
        key_filter[self.keys >> _FILTER_SHIFT] = True
        return key_filter
