"""The two themes. Their backgrounds are those that the views' palettes are blended with."""

from textual.theme import Theme

DARK = Theme(
    name="ascend-dark",
    primary="#7cc4ff",
    accent="#7cc4ff",
    foreground="#d5dae3",
    background="#16181d",
    surface="#1c1f26",
    panel="#252a34",
    success="#7fd1a0",
    warning="#f2c14e",
    error="#ff6b7a",
    variables={
        "text-muted": "#8b93a5",
        "border-blurred": "#3a4150",
        "block-cursor-background": "#31455a",
        "block-cursor-foreground": "#ffffff",
        "scrollbar": "#3a4150",
        "scrollbar-background": "#16181d",
        "scrollbar-corner-color": "#16181d",
    },
)
LIGHT = Theme(
    name="ascend-light",
    dark=False,
    primary="#0b62c4",
    accent="#0b62c4",
    foreground="#24292f",
    background="#f7f7f5",
    surface="#ffffff",
    panel="#e6e8ec",
    success="#1a7f46",
    warning="#9a6700",
    error="#cf222e",
    variables={
        "text-muted": "#626a78",
        "border-blurred": "#b9bfc9",
        "block-cursor-background": "#bad0e8",
        "block-cursor-foreground": "#000000",
        "scrollbar": "#b9bfc9",
        "scrollbar-background": "#f7f7f5",
        "scrollbar-corner-color": "#f7f7f5",
    },
)
