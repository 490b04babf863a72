"""Leads a `bad-dtype` finding back to a host array that has one of numpy's default types."""

import re

from emulator.trace.finding import Finding
from emulator.trace.model import Launch

# The default, and what the chip computes in.
NARROWER = {"float64": "float32", "int64": "int32"}


def add_host_dtype_help(launch: Launch, finding: Finding) -> None:
    if finding.code == "bad-dtype":
        given = finding.message.partition("; it takes")[0]
        for wide, narrow in NARROWER.items():
            names = [array.name for array in launch.arrays if array.dtype.name == wide]
            if names and re.search(rf"\b{wide}\b", given) and (wide == "float64" or " cast" not in f" {given}"):
                finding.help = (
                    f"the host passes {' and '.join(names)} as {wide}, numpy's default, which the chip does not"
                    f" compute in: create it with dtype=np.{narrow}, or call .astype(np.{narrow})"
                )
                return
