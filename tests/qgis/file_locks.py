"""Imitates Windows, which refuses to rename or delete an open file."""

import errno
import os
import sys
from contextlib import suppress
from pathlib import Path

_PATH_ARGUMENT_COUNTS = {"os.rename": 2, "os.remove": 1, "shutil.rmtree": 1}


def list_open_files():
    paths = []
    for descriptor in Path("/proc/self/fd").glob("*"):
        with suppress(OSError):
            paths.append(descriptor.readlink())
    return paths


class FileLockAuditor:
    """While `violations` is a list, an operation on a file that this process has open raises and is recorded."""

    def __init__(self):
        self.violations = None
        sys.addaudithook(self._audit)

    def _audit(self, event, arguments):
        if self.violations is None or event not in _PATH_ARGUMENT_COUNTS:
            return
        paths = [Path(os.fsdecode(path)) for path in arguments[: _PATH_ARGUMENT_COUNTS[event]]]
        # `rmtree` passes names relative to a descriptor, and its directory has been checked already.
        if event == "os.remove" and arguments[1] != -1:
            return
        paths = [path.parent.resolve() / path.name for path in paths]
        for open_file in list_open_files():
            if any(path == open_file or path in open_file.parents for path in paths):
                # Renaming a file to itself is how an open output is detected.
                if len(paths) == 1 or paths[0] != paths[1]:
                    self.violations.append(f"{event} {paths[0]}: {open_file} is open")
                raise PermissionError(errno.EACCES, "The file is being used by another process", str(open_file))
