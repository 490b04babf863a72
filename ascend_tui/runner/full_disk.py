"""Tells a full temporary disk from a fault of the script, which meets it at whatever line it is on."""

import errno
import tempfile
from pathlib import Path

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
NOT_RECORDED = "the run could not be recorded"
PROBE_BYTES = 1 << 16


def not_recorded(error: OSError, folder: Path | None) -> str:
    place = folder.parent if folder else "the temporary folder"
    return f"{NOT_RECORDED} in {place}: {error.strerror}; make room there, or set TMPDIR"


def why_unwritable(folder: Path) -> str:
    """Empty if the folder has room, or is gone."""
    try:
        with tempfile.TemporaryFile(dir=folder) as probe:
            probe.write(bytes(PROBE_BYTES))
    except FileNotFoundError:
        pass
    except OSError as error:
        return not_recorded(error, folder)
    return ""
