"""Saving a tensor for numpy."""

import os
import re
from itertools import count

import numpy as np

from emulator.isa.layout import Array


def save(values: Array, name: str, path: str = "") -> str:
    """Gives a line for the status bar. Without a path, the file is named after the tensor. None is overwritten."""
    if values.dtype.name == "bfloat16":  # The format has no such type.
        values = values.astype(np.float32)
    if not path:
        stem = re.sub(r"\W+", "_", name).strip("_")[:60] or "tensor"
        paths = (f"{stem}{f'-{number}' if number > 1 else ''}.npy" for number in count(1))
        path = next(each for each in paths if not os.path.lexists(each))
    path = os.path.abspath(os.path.expanduser(path))
    try:
        with open(path, "xb") as file:
            try:
                np.save(file, values, allow_pickle=False)
                file.flush()
            except OSError:
                os.remove(path)
                raise
    except FileExistsError:
        raise ValueError(f"{path} exists already; give another name") from None
    except OSError as error:
        raise ValueError(f"cannot write {path}: {error.strerror or error}") from None
    return f"saved {values.dtype.name}[{', '.join(map(str, values.shape))}] to {path}"
