"""Several files are replaced together or not at all."""

import stat
import sys
from pathlib import Path

import pytest

from placelens.engine.core.file_transaction import FileTransaction, find_staged_files
from placelens.engine.core.paths import replace_atomically

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX links and permissions")


def read_files(directory):
    return {path.name: path.read_text() for path in directory.iterdir() if path.is_file()}


@pytest.fixture
def transaction(tmp_path):
    """Replaces a Shapefile that has a stale index, replaces a second file, and creates a third."""
    for name in ("roads.shp", "roads.dbf", "roads.qix", "notes.csv"):
        (tmp_path / name).write_text(f"old {name}")
    transaction = FileTransaction()
    for name in ("roads.shp", "notes.csv", "added.csv"):
        transaction.stage(tmp_path / name).write_text(f"new {name}")
    transaction.stage(tmp_path / "roads.shp").with_suffix(".dbf").write_text("new roads.dbf")
    return transaction


def test_commit_replaces_all_files_and_removes_stale_sidecars(transaction, tmp_path):
    transaction.commit()
    names = ("roads.shp", "roads.dbf", "notes.csv", "added.csv")
    assert read_files(tmp_path) == {name: f"new {name}" for name in names}
    assert len(list(tmp_path.iterdir())) == len(names)


@pytest.mark.parametrize("error_type", [PermissionError, KeyboardInterrupt])
@pytest.mark.parametrize("failing_index", range(8))
def test_failure_of_any_rename_restores_every_file(transaction, tmp_path, monkeypatch, failing_index, error_type):
    original_files, indexes, replace = read_files(tmp_path), iter(range(100)), Path.replace

    def replace_or_fail(source, target):
        if next(indexes) == failing_index:
            raise error_type
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", replace_or_fail)
    with pytest.raises(error_type):
        transaction.commit()
    assert read_files(tmp_path) == original_files
    assert [path.read_text() for path in find_staged_files(tmp_path / "notes.csv")] == ["new notes.csv"]
    transaction.discard()
    assert len(list(tmp_path.iterdir())) == len(original_files)


def test_provisional_commit_is_rolled_back_when_block_raises(transaction, tmp_path):
    original_files = read_files(tmp_path)
    with pytest.raises(ZeroDivisionError), transaction.commit_provisionally():
        assert (tmp_path / "notes.csv").read_text() == "new notes.csv"
        raise ZeroDivisionError
    assert read_files(tmp_path) == original_files


def test_replace_atomically_keeps_target_when_nothing_was_written(tmp_path):
    (tmp_path / "model.poi").write_text("old")
    with pytest.raises(FileNotFoundError), replace_atomically(tmp_path / "model.poi"):
        pass
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@posix_only
def test_replace_atomically_writes_through_link_and_keeps_permissions(tmp_path):
    real, link = tmp_path / "real.txt", tmp_path / "link.txt"
    real.write_text("old")
    real.chmod(0o640)
    link.symlink_to(real)
    with replace_atomically(link) as staged_path:
        staged_path.write_text("new")
    assert link.is_symlink()
    assert (real.read_text(), stat.S_IMODE(real.stat().st_mode)) == ("new", 0o640)


@posix_only
def test_staging_directory_is_visible_and_has_default_permissions(tmp_path):
    (tmp_path / "reference").mkdir()
    directory = FileTransaction().stage(tmp_path / "out.csv").parent
    assert directory.name.startswith("out.incomplete-")
    assert directory.stat().st_mode == (tmp_path / "reference").stat().st_mode
