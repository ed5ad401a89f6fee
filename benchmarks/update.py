"""Times the dock's Update button for 10 new files in a directory of 10,000, in wall-clock time and QGIS's CPU time.

Usage, from the directory that contains the package:
    placelens/tools/with-qgis conda sh -c '"$QGIS_PYTHON" -m placelens.benchmarks.update'
"""

from __future__ import annotations

import random
import time
from pathlib import Path

from placelens.benchmarks.review import TOWNS, run_with_dock
from placelens.tests.qgis.dock.driver import DockDriver

FILE_COUNT, NEW_FILE_COUNT, REPEAT_COUNT = 10_000, 10, 5


def write_stories(directory: Path, start: int, count: int) -> None:
    for number in range(start, start + count):
        towns = random.Random(number).sample(TOWNS, 3)
        (directory / f"{number}.txt").write_text("Bus {} left {} for {}. It broke down in {}.".format(number, *towns))


def measure_update(driver: DockDriver, directory: Path) -> None:
    stories = directory / "stories"
    stories.mkdir()
    write_stories(stories, 0, FILE_COUNT)
    driver.map_files(stories)
    for index in range(REPEAT_COUNT):
        write_stories(stories, FILE_COUNT + index * NEW_FILE_COUNT, NEW_FILE_COUNT)
        start_seconds, start_cpu_seconds = time.perf_counter(), time.process_time()
        driver.click(driver.dock.results_panel.update_button)
        seconds, cpu_seconds = time.perf_counter() - start_seconds, time.process_time() - start_cpu_seconds
        print(f"{seconds:.1f} s, with {cpu_seconds:.1f} s of CPU in QGIS. {driver.message}")


if __name__ == "__main__":
    run_with_dock(measure_update)
