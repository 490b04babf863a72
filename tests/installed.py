"""`make wheel-check [PYTHONS="python3.10 python3.13"]`: the product as users install it, away from the checkout.

The first Python gets the wheel beside the real pyasc, with numpy 1.26. The last installs from the git URL, which
takes what is committed, with pipx as the README says. It is given no C compiler.
"""

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

from ascend_tui.tuning.gallery import kernels
from emulator.compiled import is_wanted
from emulator.frontends.cpp.compiler.toolchain import digest, our_files

ROOT = Path(__file__).resolve().parents[1]
TRIAL = """
import asyncio, re, runpy
import pytest
from ascend_tui.ide.app import Ide
from ascend_tui.cli import main
from ascend_tui.runner.job import Job
from ascend_tui.tuning.gallery import kernels
from emulator.frontends.cpp.compiler.toolchain import PACKAGE, digest, our_files
from emulator.machine import issue

def test_the_extensions_are_used_if_they_were_built():
    assert issue.__file__.endswith(".so") == {compiled}

def test_the_gallery_is_installed():
    assert len(kernels()) == {count} and all("site-packages" in kernel.path.parts for kernel in kernels())

@pytest.mark.parametrize("kernel", [each for each in kernels() if each.name.isidentifier()], ids=lambda each: each.name)
def test_under_the_plugin(kernel):
    assert runpy.run_path(str(kernel.path), run_name="__main__")["asc"].jit.__module__.startswith("emulator")

def test_a_finding_names_an_installed_file(capsys):
    assert main(["run", str(next(each.path for each in kernels() if each.name == "bugs/missing_sync"))]) == 1
    assert "missing_sync.py:" in capsys.readouterr().out

def test_the_course_and_the_reference_are_installed():
    for command in ("learn --list", "learn matmul --cpp --start", "doc race", "doc MTE2"):
        assert main(command.split()) == 0

def test_cpp_lacks_only_its_compiler(capsys):
    assert digest(our_files()) == "{headers}" and (PACKAGE / "compiler" / "vendor_names.txt").exists()
    assert main(["run", str(kernels()[0].path.with_name("add.asc"))]) == 1
    assert "ascend-kernel-tui[cpp]" in capsys.readouterr().out

def test_the_ide_steps():
    async def drive():
        app = Ide(Job(kernels()[1].path))
        async with app.run_test(size=(120, 36)) as pilot:
            for words, key in (("step 1/", "s"), ("step 2/", "q")):
                while words not in re.sub("<[^>]*>", "", app.export_screenshot()).replace("&#160;", " "):
                    await pilot.pause(0.1)
                await pilot.press(key)
        return app.return_code
    assert asyncio.run(asyncio.wait_for(drive(), 60)) == 0
"""


def check(python, folder, *requirements, pipx=False, compiled=False):
    env = os.environ | {"XDG_STATE_HOME": str(folder / "state"), "XDG_DATA_HOME": str(folder / "data")}
    env.pop("PYTHONPATH", None)

    def call(*command):
        subprocess.run(command, cwd=folder, env=env, check=True, stdout=None if "-q" in command else subprocess.DEVNULL)

    folder.mkdir()
    print(f"{python}: {' '.join(requirements)}", flush=True)
    programs = folder / "venvs" / "ascend-kernel-tui" / ("Scripts" if os.name == "nt" else "bin")
    if pipx:
        env |= {"PIPX_HOME": str(folder), "PIPX_BIN_DIR": str(folder / "bin"), "PIPX_MAN_DIR": str(folder / "man")}
        env["CC"] = "no-compiler"
        call(sys.executable, "-m", "pipx", "install", "-q", "--python", python, *requirements)
    else:
        call(python, "-m", "venv", programs.parent)
        call(programs / "python", "-m", "pip", "install", "-q", *requirements)
    command = (folder / "bin" if pipx else programs) / "ascend-tui"
    trial = TRIAL.format(count=len(kernels()), headers=digest(our_files()), compiled=compiled)
    (folder / "test_trial.py").write_text(trial)
    call(programs / "pytest", "--ascend-strict", "-q", "test_trial.py")
    call(command, "new", "softmax")
    call(command, "run", "softmax.py")
    if requirements[0].endswith("[lower]"):
        call(command, "lower", "softmax.py")


def can_compile():
    compiler, headers = sysconfig.get_config_var("CC").split()[0], Path(sysconfig.get_path("include"))
    return is_wanted() and bool(shutil.which(compiler)) and (headers / "Python.h").exists()


def main(pythons):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        subprocess.run([sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", folder, ROOT], check=True)
        (wheel,) = folder.glob("*.whl")
        compiled = pythons[0] == sys.executable and can_compile()
        check(pythons[0], folder / "wheel", f"{wheel}[lower]", "numpy==1.26.*", compiled=compiled)
        check(pythons[-1], folder / "git", f"ascend-kernel-tui @ git+{ROOT.as_uri()}", pipx=True)


if __name__ == "__main__":
    main(sys.argv[1:] or [sys.executable])
