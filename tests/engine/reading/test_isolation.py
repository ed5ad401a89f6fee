"""A stub of the RTF library, first on the parser's path, fails in native code as each file's content directs."""

import os
import subprocess
import sys
import time

import psutil
import pytest

from placelens.engine.reading import limits
from placelens.engine.reading.document_source import DocumentSource

FAULTY_LIBRARY = """
import faulthandler, pathlib, re, time

def remove_pict_groups(source):
    return source

def rtf_to_text(source, errors):
    print("noise")
    if "crash" in source:
        faulthandler._sigsegv()
    if "hang" in source:
        pathlib.Path(__file__).with_name("hanging").touch()
        re.match("(a+)+b", "a" * 100)
    if "bloat" in source:
        buffer = b"x" * 450_000_000
        time.sleep(60)
    return "Leeds"
"""


@pytest.fixture
def write_rtf(tmp_path, monkeypatch):
    (tmp_path / "striprtf").mkdir()
    (tmp_path / "striprtf/__init__.py").touch()
    (tmp_path / "striprtf/striprtf.py").write_text(FAULTY_LIBRARY)
    monkeypatch.syspath_prepend(tmp_path)

    def write(word):
        (tmp_path / f"{word}.rtf").write_text(f"{{\\rtf1 {word}}}")
        return tmp_path / f"{word}.rtf"

    return write


def list_children():
    return set(psutil.Process().children(recursive=True))


@pytest.mark.parametrize(
    ("fault", "cause"), [("crash", "crashed"), ("hang", "timed out after 1 s"), ("bloat", "400 MB")]
)
def test_parser_failure_affects_one_file(write_rtf, monkeypatch, fault, cause):
    before = list_children()
    documents = DocumentSource([write_rtf("good"), write_rtf(fault), write_rtf("fine")]).iter_documents()
    with monkeypatch.context() as patch:
        patch.setattr(limits, "MAX_PARSER_MEMORY_BYTES", 400 * limits.MEGABYTE)
        assert next(documents).text == "Leeds"
        patch.setattr(limits, "PARSER_TIMEOUT_SECONDS", 1 if fault == "hang" else 60)
        assert cause in next(documents).problems[0]
    assert [document.text for document in documents] == ["Leeds"]
    assert list_children() <= before


def test_plain_text_starts_no_process_and_cancellation_stops_parser(write_rtf, tmp_path):
    before = list_children()
    (tmp_path / "a.txt").write_text("York")
    documents = DocumentSource([tmp_path / "a.txt", write_rtf("good"), write_rtf("fine")]).iter_documents()
    next(documents)
    assert list_children() <= before
    next(documents)
    assert list_children() > before
    documents.close()
    assert list_children() <= before


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def has_exited(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_hung_parser_exits_when_worker_is_killed(write_rtf, tmp_path):
    program = (
        f"import sys, {DocumentSource.__module__} as module; list(module.DocumentSource(sys.argv[1:]).iter_documents())"
    )
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    with subprocess.Popen([sys.executable, "-c", program, write_rtf("hang")], env=environment) as worker:
        try:
            wait_until((tmp_path / "striprtf/hanging").exists)
            children = psutil.Process(worker.pid).children(recursive=True)
        finally:
            worker.kill()
    assert children
    wait_until(lambda: all(map(has_exited, children)))
