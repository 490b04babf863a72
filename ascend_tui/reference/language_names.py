"""Names that belong to one language and not to the API: pyasc's helpers, C++'s qualifiers, and the host's acl calls."""

from ascend_tui.reference.page import Page

# The Python name, the C++ name, and what it is. A name that a language lacks is empty.
ROWS = (
    ("asc.jit", "__global__", "Makes a function a kernel, which the host launches on some cores."),
    ("", "__aicore__", "Marks a function that runs on a core. In Python, `@asc.jit` does this too."),
    ("", "__vector__", "Marks a kernel that runs on vector cores, as a Python kernel does by default."),
    ("", "__cube__", "Marks a kernel that runs on cube cores, as `kernel_type=AIC_ONLY` does in Python."),
    ("", "__mix__", "Marks a kernel whose blocks have both kinds of core: `__mix__(1, 2)` is one cube and two vector."),
    ("", "KERNEL_TASK_TYPE_DEFAULT", "Says which cores a kernel has, such as `KERNEL_TYPE_AIV_ONLY` for vector cores."),
    ("", "__gm__", "Marks a pointer into GM."),
    ("", "__ubuf__", "Marks a pointer into UB."),
    ("", "bfloat16_t", "A 16-bit float with float's range and 8 bits of precision. Cast a tensor of it to compute."),
    ("", "assert", "Stops the kernel if its condition is false. A format and values may follow, as for `printf`."),
    ("", "ascendc_assert", "The same as `assert`."),
    (
        "asc.GlobalAddress",
        "GM_ADDR",
        "An array in GM. Adding to it counts **elements** in Python, and **bytes** in C++.",
    ),
    ("asc.ConstExpr", "", "Marks a parameter whose value is fixed when the kernel is compiled, as a template's is."),
    ("asc.range", "", "A loop that runs on the core, as `range` does. Its index is an int32, and it only counts up."),
    ("asc.static_range", "", "A loop that is unrolled when the kernel is compiled. Its index is a Python int."),
    ("asc.static_assert", "static_assert", "Checks a condition when the kernel is compiled."),
    ("asc.number", "", "Makes a run-time scalar of a type. A variable that a loop changes must start as one."),
    ("asc.array", "", "A small array of scalars, which a run-time value can index."),
    ("asc.ceildiv", "", "Divides, and rounds up."),
    ("asc.LocalTensorAuto", "", "A tensor whose buffer, queue and waits the compiler works out from its uses."),
    ("Struct", "", "The base of a struct that the host passes to a kernel. Import it from `asc.language.core.struct`."),
    ("Field", "", "One field of a `Struct`, with its type."),
    ("config.set_platform", "", "Chooses the backend and the chip. Here both backends mean the emulator."),
    (
        "asc.adv.TCubeTiling",
        "TCubeTiling",
        "The plan that a tiler fills in for a Matmul. Its sizes count **elements**.",
    ),
    (
        "ascend_tui.ascendc",
        "",
        "Runs C++ kernels from a script, on numpy arrays or torch tensors: `from ascend_tui import ascendc`.\n\n"
        '- `ascendc.load("add.cpp", defines={}, include=[])["add"][8](x, y, z, n)` launches a kernel on 8 blocks.\n'
        "- `ascendc.tiling(key=1, totalLength=n)` is the argument for a kernel's tiling data.\n"
        '- `ascendc.operator("Add/")(inputs=[x, y], outputs=[z], attrs={})` runs a project with its tiling function.',
    ),
    ("", "aclInit", "Starts the host's runtime. It comes before any other acl call."),
    ("", "aclFinalize", "Ends the host's runtime."),
    ("", "aclrtSetDevice", "Chooses the device, by its number."),
    ("", "aclrtResetDevice", "Lets go of the device."),
    ("", "aclrtCreateStream", "Makes a stream, on which launches run in order."),
    ("", "aclrtDestroyStream", "Ends a stream."),
    ("", "aclrtSynchronizeStream", "Waits until a stream's launches have ended. Read no result before it."),
    ("", "aclrtSynchronizeDevice", "Waits until the work of all streams has ended."),
    ("", "aclrtRecordEvent", "Marks a point in a stream, to wait for or to take the time of."),
    ("", "aclrtStreamWaitEvent", "Holds a stream's later work until an event of another stream is reached."),
    ("", "aclrtMemcpyAsync", "As `aclrtMemcpy`, but only queued on a stream. Synchronise before you use the target."),
    ("", "aclrtMemset", "Fills memory with a byte: target, its room, value, count. Sizes count **bytes**."),
    ("", "ACLRT_LAUNCH_KERNEL", "Launches a kernel by its name: `ACLRT_LAUNCH_KERNEL(add)(blocks, stream, x, y, z)`."),
    ("", "ICPU_RUN_KF", "The CPU twin's launch, on memory from `GmAlloc`: `ICPU_RUN_KF(add, blocks, x, y, z)`."),
    (
        "",
        "GmAlloc",
        "The CPU twin's GM, in **bytes**. The host may read and write it directly. `GmFree` gives it back.",
    ),
    ("", "BEGIN_TILING_DATA_DEF", "Begins an operator's tiling struct on the host. Each field has `set_` and `get_`."),
    ("", "TILING_DATA_FIELD_DEF", "One field of a tiling struct: its type, then its name."),
    ("", "REGISTER_TILING_DEFAULT", "Names the plain struct that `GET_TILING_DATA` reads."),
    ("", "GET_TILING_DATA", "`GET_TILING_DATA(data, tiling)` declares `data`, and fills it with the host's tiling."),
    ("", "TILING_KEY_IS", "Whether the host chose this key with `SetTilingKey`. The kernel is compiled once for each."),
    ("", "GetUserWorkspace", "Gives the part of the workspace that follows the system's 16 MiB."),
    ("", "SetBlockDim", "In a tiling function: on how many blocks the kernel is launched."),
    ("", "SetTilingKey", "In a tiling function: chooses the kernel's branch, which asks with `TILING_KEY_IS`."),
    ("", "GetWorkspaceSizes", "In a tiling function: where to put the workspace's **bytes**, the system's included."),
    ("", "GetCoreNumAiv", "Of `PlatformAscendC`: how many vector cores the chip has."),
    ("", "GetCoreNumAic", "Of `PlatformAscendC`: how many cube cores the chip has."),
    ("", "GetCoreMemSize", "Of `PlatformAscendC`: the **bytes** of a memory, such as `CoreMemType::UB`."),
    ("", "aclrtMalloc", "Takes so many **bytes** of GM. The host cannot dereference the pointer."),
    ("", "aclrtFree", "Gives GM back."),
    ("", "aclrtMallocHost", "Takes so many **bytes** of the host's memory."),
    ("", "aclrtFreeHost", "Gives the host's memory back."),
    (
        "",
        "aclrtMemcpy",
        "Copies between host and GM: target, its room, source, count, direction. Sizes count **bytes**.",
    ),
)


def language_page(name: str) -> Page | None:
    for python, cpp, text in ROWS:
        in_python = name == python.rpartition(".")[2]
        if name and (in_python or name == cpp):
            other = (("C++", f"`{cpp}`"),) if in_python else (("Python", f"`{python}`"),)
            tables = (("", other),) if python and cpp else ()
            return Page(python if in_python else cpp, "Python" if in_python else "C++", text, tables=tables)
    return None
