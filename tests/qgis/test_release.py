"""The zip, installed in a clean profile and run through qgis_process."""

import configparser
import csv
import json
import os
import re
import resource
import shlex
import shutil
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    path = tmp_path_factory.mktemp("dist") / "placelens.zip"
    subprocess.run([sys.executable, ROOT / "tools" / "build_zip.py", path], check=True)
    return path


@pytest.fixture(scope="module")
def qgis_process(plugin, archive, tmp_path_factory):
    profile = tmp_path_factory.mktemp("profile")
    shutil.unpack_archive(archive, profile / "profiles" / "default" / "python" / "plugins")
    variables = {**os.environ, "QGIS_CUSTOM_CONFIG_PATH": str(profile)}

    def run_qgis_process(*arguments, **options):
        return subprocess.run(["qgis_process", *arguments], env=variables, capture_output=True, text=True, **options)

    assert run_qgis_process("plugins", "enable", "placelens").returncode == 0
    return run_qgis_process


def test_zip_meets_plugin_repository_rules(archive):
    with zipfile.ZipFile(archive) as contents:
        names = contents.namelist()
        metadata = configparser.ConfigParser()
        metadata.read_string(contents.read("placelens/metadata.txt").decode())
    general = metadata["general"]
    required = "name description version qgisMinimumVersion author email about tracker repository homepage"
    assert all(general[key] for key in required.split())
    assert {"placelens/__init__.py", "placelens/LICENSE", f"placelens/{general['icon']}"} <= set(names)
    assert all(name.startswith("placelens/") for name in names)
    assert not [name for name in names if re.search(r"/\.|\.\.|__pycache__|\.(pyc|exe|dll|so|dylib|bat|sh|cmd)$", name)]


def test_demo_writes_geopackage_project_and_image(plugin, archive, tmp_path):
    shutil.unpack_archive(archive, tmp_path)
    imports = os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")])
    variables = {**os.environ, "PYTHONPATH": imports, "QGIS_CUSTOM_CONFIG_PATH": str(tmp_path / "profile")}
    subprocess.run([sys.executable, ROOT / "tools" / "demo.py", tmp_path / "demo"], env=variables, check=True)
    assert {path.suffix for path in (tmp_path / "demo").iterdir()} >= {".gpkg", ".qgz", ".png"}


def test_qgis_imports_no_engine_library(run_algorithm, create_table):
    run_algorithm("maplayer", INPUT=create_table(text=["Oslo"]), FIELDS=["text"])
    assert not {"onnxruntime", "tokenizers", "spacy", "placelens.engine.pipeline.pipeline"} & set(sys.modules)


def test_documented_examples_succeed(qgis_process, archive, tmp_path):
    shutil.unpack_archive(archive, tmp_path)
    shutil.copytree(tmp_path / "placelens" / "resources" / "samples", tmp_path, dirs_exist_ok=True)
    reference = (ROOT / "docs" / "scripter" / "algorithms.md").read_text(encoding="utf-8").replace("\\\n", " ")
    examples = re.findall(r"^qgis_process (run .*)$", reference, re.MULTILINE)
    assert len(examples) >= 10
    for example in examples:
        subcommand, *arguments = shlex.split(example)
        process = qgis_process(subcommand, "--json", *arguments, cwd=tmp_path)
        assert process.returncode == 0, f"{example}\n{process.stderr}"
        results = json.loads(process.stdout)["results"]
        for name, value in (argument.split("=", 1) for argument in arguments if "=" in argument):
            assert name not in results or (tmp_path / value.partition("|")[0]).stat().st_size > 0, example
        assert results.get("PLACED_COUNT") != 0, example


@pytest.mark.parametrize("suffix", ["gpkg", "geojson", "csv", "shp"])
def test_full_disk_fails_run_and_preserves_existing_output(qgis_process, tmp_path, suffix):
    with (tmp_path / "in.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["id", "where"], *([index, "Oslo"] for index in range(8000))])
    existing_path = tmp_path / f"points.{suffix}"
    existing_path.write_text("last week's result")

    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1_000_000, 1_000_000))

    arguments = ["run", "placelens:geocode", "--", "INPUT=in.csv", "FIELDS=where", f"POINTS={existing_path}"]
    process = qgis_process(*arguments, cwd=tmp_path, preexec_fn=limit_file_size)
    assert process.returncode == 1
    assert "disk is not full" in process.stderr
    assert existing_path.read_text() == "last week's result"
