"""The cube's parameters that pyasc does not pass on as they are."""

from dataclasses import dataclass
from enum import IntEnum

from emulator.api.cube import params
from emulator.machine.guards.arguments import whole_number
from emulator.machine.guards.report import report


class QuantModes(IntEnum):
    """pyasc 1.1.1 numbers them in a row, unlike Ascend C, and emits the number."""

    NoQuant = 0
    F322F16 = 1
    F322BF16 = 2
    DEQF16 = 3
    VDEQF16 = 4
    QF322B8_PRE = 5
    VQF322B8_PRE = 6
    REQ8 = 7
    VREQ8 = 8


@dataclass
class MmadParams(params.MmadParams):
    def __post_init__(self) -> None:
        old = (self.is_bias, self.fm_offset, self.en_ssparse, self.en_winograd_a, self.en_winograd_b)
        new = (self.unit_flag, self.cmatrix_source, self.cmatrix_init_val)
        missing_old, missing_new = sum(flag is None for flag in old), sum(flag is None for flag in new)
        if not ((missing_new == 0 and self.is_bias is None) or (missing_old, missing_new) == (0, len(new))):
            report(
                "miscompiled",
                "pyasc 1.1.1 drops m, n and k from this MmadParams, so on the chip the mmad does nothing",
                "give all three of unit_flag=0, cmatrix_source=False and cmatrix_init_val, and no is_bias",
            )
        elif self.unit_flag and whole_number("MmadParams", "unit_flag", self.unit_flag) > 1:
            report(
                "miscompiled",
                f"pyasc 1.1.1 keeps one bit of unit_flag, so {int(self.unit_flag)} does not reach the chip",
                "pass unit_flag=0, and order mmad and fixpipe with a CO1 queue or the flags M_FIX and FIX_M",
            )
