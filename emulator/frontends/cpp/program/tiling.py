"""What the host's tiling code asks for: the platform, and Matmul's tilers."""

from emulator.api import host
from emulator.api.matmul import TCubeTiling
from emulator.frontends.cpp.program.undefined import unsupported
from emulator.isa.chips import CHIPS, Chip
from emulator.isa.hardware import CAPACITY, Space
from emulator.machine.device import SYSTEM_WORKSPACE_BYTES, device

HBM_BYTES = 64 << 30


def _chip(name: str) -> Chip:
    if name and name not in CHIPS:
        unsupported(f"the chip {name}")
    return CHIPS[name] if name else device.chip


def core_count(chip: str, vector: bool) -> int:
    return _chip(chip).vector_cores if vector else _chip(chip).cube_cores


def memory_bytes(chip: str, kind: int) -> int:
    """By CoreMemType."""
    l0a, l0b, l0c, l1, ub, table = (CAPACITY[Space[name]] for name in ("L0A", "L0B", "L0C", "L1", "UB", "BT"))
    return (l0a, l0b, l0c, l1, _chip(chip).l2_mib << 20, ub, HBM_BYTES, 2048, table, 0)[kind]


def platform_text(chip: str, key: str) -> bytes:
    """A line of the platform's configuration file."""
    found = _chip(chip)
    texts = {
        "SoC_version": found.name,
        "Short_SoC_version": "Ascend910_93" if "_93" in found.name else "Ascend910B",
        "ai_core_cnt": found.cube_cores,
        "vector_core_cnt": found.vector_cores,
        "cube_freq": found.mhz,
        "ub_size": CAPACITY[Space.UB],
    }
    return str(texts.get(key, "")).encode()


def system_workspace_bytes() -> int:
    return SYSTEM_WORKSPACE_BYTES


def new_tiler(kind: str, chip: str) -> object:
    return getattr(host, kind)(host.PlatformAscendC(_chip(chip)))


def get_tiling(tiler: host.MatmulApiTiling) -> bytes:
    """Nothing if it is refused."""
    tiling = TCubeTiling()
    return b"" if tiler.get_tiling(tiling) else tiling.pack()
