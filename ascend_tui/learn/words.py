"""What the course says to a learner, in English and in Chinese."""

from dataclasses import dataclass, field

from ascend_tui.learn.texts import LANGS

WORDS = {
    "task": ("Your task", "你的任务"),
    "hint": ("Hint {number} of {count}", "提示 {number}/{count}"),
    "solution": ("Solution", "答案"),
    "passed": ("Passed", "通过"),
    "not_yet": ("Not yet", "还没通过"),
    "lesson": ("Lesson {number}/{count}", "第 {number}/{count} 课"),
    "keys": ("`e` edit  `ctrl+s` check  `F6` hint  `I` read", "`e` 编辑  `ctrl+s` 检查  `F6` 提示  `I` 阅读"),
    "keys_solution": ("`e` edit  `ctrl+s` check  `F6` solution", "`e` 编辑  `ctrl+s` 检查  `F6` 答案"),
    "keys_next": ("`F8` next exercise  `I` back to this lesson", "`F8` 下一题  `I` 回到本课"),
    "keys_back": ("`(` goes back to those that are left.", "按 `(` 回到还没通过的题目。"),
    "finished": ("**You have passed every exercise!**", "**恭喜，你已通过全部练习！**"),
    "par": ("par {par:,}", "目标 {par:,}"),
    "cycles": ("{cycles:,} cycles, par {par:,}", "{cycles:,} 周期，目标 {par:,}"),
    "line": ("line {line}", "第 {line} 行"),
    "case": ("With {case}: ", "当 {case} 时："),
    # Why a check fails.
    "finding": ("{severity}[{code}]: {message}", "{severity}[{code}]：{message}"),
    "not_portable": (
        "The numbers are right, but the course asks for code that the real pyasc takes, and {message}.",
        "结果正确，但课程要求代码也能被真正的 pyasc 编译：{message}",
    ),
    "stopped": ("The script stopped. {message}", "脚本中途停止了。{message}"),
    "silenced": (
        "This comment silences a finding. Remove it, and mend the cause.",
        "这条注释屏蔽了检查结果。请删掉它，并解决真正的问题。",
    ),
    "knobs": (
        "The knobs differ from the file. Write them to it with w, since the check judges the file.",
        "旋钮的值与文件不同。检查以文件为准，请按 w 把它们写入文件。",
    ),
    "not_launched": (
        "The script must launch {kernel} itself. An answer that is computed on the host does not count.",
        "脚本必须自己启动 {kernel}。在 Host 上算出的答案不算数。",
    ),
    "not_checked": (
        "The check could not launch {kernel} on its own data. Keep the names and parameters that the file came with.",
        "检查无法用自己的数据启动 {kernel}。请保留文件原有的名字和参数。",
    ),
    "never_written": ("Nothing writes to {array} yet.", "还没有任何代码写入 {array}。"),
    "unwritten": (
        "{element} is never written. {count:,} of {total:,} elements are wrong.",
        "{element} 从未被写入。{total:,} 个元素中有 {count:,} 个不对。",
    ),
    "wrong": (
        "{element} is {got}, and should be {expected}. {count:,} of {total:,} elements are wrong.",
        "{element} 是 {got}，应为 {expected}。{total:,} 个元素中有 {count:,} 个不对。",
    ),
    "over_par": (
        "The numbers are right, but it takes {cycles:,} cycles, and the par is {par:,}.",
        "结果正确，但用了 {cycles:,} 个周期，目标是 {par:,}。",
    ),
    "greeting": (
        'Core {core} prints "{got}", and should print "{expected}".',
        "核 {core} 打印的是“{got}”，应为“{expected}”。",
    ),
    "idle_core": (
        "Core {core} writes nothing. Each core that is launched should have a part.",
        "核 {core} 什么都没有写。启动的每个核都应该分到任务。",
    ),
    "one_add": (
        "The numbers are right, but they take {count} steps of arithmetic. One add can do it.",
        "结果正确，但用了 {count} 步计算。一次 add 就够了。",
    ),
}


def say(key: str, lang: str, **values: object) -> str:
    return WORDS[key][LANGS.index(lang)].format(**values)


@dataclass(frozen=True)
class Fault:
    """Why a check fails, and where."""

    key: str  # Of `WORDS`.
    values: dict[str, object] = field(default_factory=dict)
    step: int | None = None
    launch: int | None = None
    case: str = ""
    file: str = ""
    line: int = 0
    help: str = ""

    def message(self, lang: str) -> str:
        return (say("case", lang, case=self.case) if self.case else "") + say(self.key, lang, **self.values)
