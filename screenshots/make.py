"""Renews the pictures in this folder from the real IDE: `python -m screenshots.make [NAME]...`."""

import asyncio
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path

from ascend_tui.learn import texts
from ascend_tui.learn.course import find
from ascend_tui.learn.progress import learners_file
from ascend_tui.learn.texts import Edition
from ascend_tui.runner.job import Job
from ascend_tui.tuning import gallery
from screenshots.film import Film
from screenshots.user import User, opened

FOLDER = Path(__file__).parent


@dataclass(frozen=True)
class Scene:
    kernel: str  # Of the gallery, or `learn NAME` for an exercise.
    play: Callable[[User], Awaitable[None]]
    size: tuple[int, int] = (156, 42)


async def stop_at(user: User, statement: str, times: int, lines_below: int = 0) -> None:
    """Set a breakpoint on the line that has the statement, continue to it, and scroll."""
    await user.press("/", *statement, "enter", "b", *"c" * times, *"j" * lines_below, *"k" * lines_below)


async def change(user: User, old: str, new: str) -> None:
    script = user.ide.state.job.script
    assert old in script.read_text()
    await user.rerun_by(lambda: script.write_text(script.read_text().replace(old, new)))


async def opening(user: User) -> None:
    await change(user, "BUFFER_NUM = 2", "BUFFER_NUM = 1")
    await change(user, "BUFFER_NUM = 1", "BUFFER_NUM = 2")
    await stop_at(user, "asc.add(", 11, lines_below=10)


async def sinh_single(user: User) -> None:
    await stop_at(user, "asc.sub(", 7)
    await user.press("8", "escape")


async def sinh_double(user: User) -> None:
    await change(user, "BUFFER_NUM = 1", "BUFFER_NUM = 2")
    await sinh_single(user)


async def last_tile(user: User) -> None:
    await user.press("G", "/", *"out_queue_z.enque", "enter", "T", "8", "escape")


async def race(user: User) -> None:
    await user.press("6", "enter")


async def matmul(user: User) -> None:
    await stop_at(user, "asc.mmad(", 12, lines_below=4)


async def core(user: User) -> None:
    await stop_at(user, "asc.mmad(", 3)
    await user.press("V")


async def tiling(user: User) -> None:
    await user.press("M", ",", "right", "right", "down", "enter")


async def sweep(user: User) -> None:
    await user.press("X", *"BASE_M=64,128 BASE_N=64,128,256,512 BUFFER_NUM=1,2", "enter")
    for words in ("Best:", "failed", "│ 16 combinations"):  # Each wait has its own patience.
        await user.sees(words)
    await user.until(lambda: "ctrl+c" not in user.screen)


async def course(user: User) -> None:
    await change(user, "TODO: z = (e^x - e^-x) / 2. So far it is only e^x.", "z = (e^x - e^-x) / 2")
    rest = texts.source("double_buffer", Edition(), solved=True).split("asc.exp(z_local, x_local, TILE)")[1]
    await change(user, "\n    out_queue_z.enque(", rest[: rest.index("(z_local)\n") + 1])
    await user.press("H", "/", *"asc.sub(", "enter", "t")


SCENES = {
    "course": Scene("learn double_buffer", course, (132, 42)),
    "ide": Scene("add", opening, (160, 46)),
    "sinh-single": Scene("sinh", sinh_single),
    "sinh-double": Scene("sinh", sinh_double),
    "prelu-scalar": Scene("prelu_scalar", last_tile),
    "prelu-vector": Scene("prelu_vector", last_tile),
    "race": Scene("bugs/missing_sync", race),
    "matmul": Scene("matmul_basic", matmul, (170, 54)),
    "core": Scene("matmul_basic", core, (120, 38)),
    "tiling": Scene("matmul_basic", tiling, (120, 36)),
    "sweep": Scene("matmul_basic", sweep, (132, 31)),
}


def picture(user: User) -> str:
    """The screen as SVG. It loads no font from the web, and stays the same while the screen does."""
    svg = user.app.export_screenshot(title=f"ascend-tui {user.ide.state.job.script.name}", simplify=True)
    svg = re.sub(r"\s*@font-face \{.*?\}", "", svg, flags=re.DOTALL)
    svg = svg.replace("Fira Code, monospace", "Fira Code, Menlo, Consolas, DejaVu Sans Mono, monospace")
    # For viewers that drop leading spaces, or that ignore `textLength` and so need glyphs exactly one cell wide.
    svg = svg.replace("<svg ", '<svg xml:space="preserve" ', 1).replace("font-size: 20px", "font-size: 19.825px")
    return re.sub(r"terminal-\d+", "terminal", svg)


async def demo(user: User, film: Film) -> None:
    """The edit-run-see loop: step, watch the core, see the tiles, then switch double buffering on."""

    async def show(seconds: float, *keys: str) -> None:
        await user.press(*keys)
        await user.settle()
        film.add(picture(user), seconds)

    await stop_at(user, "asc.data_copy(x_local", 3)
    await show(2.2, "b")
    for _ in range(4):
        await show(0.5, "s")
    await show(1.6, "V")
    for _ in range(9):
        await show(0.6, "s")
    await show(2.4, "M")
    await show(1.4, "2", "escape", "/", *"BUFFER_NUM = 1", "enter", "right", "e")
    await show(0.9, "backspace", "2")
    await show(1.6, "ctrl+s")
    await show(3.5, "escape", "S")


async def record(folder: Path) -> str:
    film = Film()
    async with opened(Job(Path(shutil.copy(gallery.FOLDER / "sinh.py", folder))), size=(120, 38)) as user:
        await demo(user, film)
        assert "▼" in user.status, "the edit did not make the kernel faster"
    return film.svg()


async def shoot(scene: Scene, folder: Path) -> str:
    if scene.kernel.startswith("learn "):
        script = learners_file(find(scene.kernel.removeprefix("learn ")), Edition())
    else:
        script = Path(shutil.copy(gallery.FOLDER / f"{scene.kernel}.py", folder))
    async with opened(Job(script), size=scene.size) as user:
        await scene.play(user)
        await user.settle()
        assert user.ide.state.latest and not user.ide.state.latest.failure, "the picture shows a failed run"
        assert folder.name not in user.screen, "the picture shows a path of this machine"
        return picture(user)


def main(names: list[str]) -> None:
    os.environ.pop("NO_COLOR", None)
    os.environ["COLORTERM"] = "truecolor"
    for name in names or [*SCENES, "demo"]:
        with tempfile.TemporaryDirectory() as folder:
            os.environ["XDG_STATE_HOME"] = os.environ["XDG_DATA_HOME"] = folder
            work = record(Path(folder)) if name == "demo" else shoot(SCENES[name], Path(folder))
            (FOLDER / f"{name}.svg").write_text(asyncio.run(work), encoding="utf-8")
        print(f"{name}.svg")


if __name__ == "__main__":
    main(sys.argv[1:])
