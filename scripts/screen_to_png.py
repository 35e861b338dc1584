#!/usr/bin/python3
"""Draw the output of `tmux capture-pane -p -e -N`, read from standard input, as a PNG picture.

Needs Pillow and the DejaVu fonts (Debian: python3-pil fonts-dejavu-core). Lines, blocks and
braille are drawn as shapes, because a font's glyphs leave gaps between the cells.
"""

import argparse
import functools
import re
import sys
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from PIL import Image, ImageDraw, ImageFont

Color = tuple[int, ...]
Box = tuple[float, float, float, float]

WIDTH, HEIGHT, BASELINE, FONT_SIZE, MARGIN = 12, 24, 19, 20, 14
STROKE = 2
OVERSAMPLING = 4

# Text, background, then the sixteen basic colours.
DARK = """d4d8e0 15171e  2a2e3a ec6a72 7fcb7c e6bf63 5f9ff0 c58af0 4fc4d1 c3c8d2
                         6a7183 ff8b91 9de39a f7d787 86b9ff d9a9ff 7bdde8 ffffff"""
LIGHT = """23272f fcfcfa  23272f c4303b 217a36 926800 1c5fc4 8a3fc0 0e7888 d5d8de
                          6d7482 dd4650 2e9447 ad7d00 3679e0 a259d9 1592a5 ffffff"""

# tmux wraps the VT100 line-drawing set in shift-out and shift-in.
VT100_GRAPHICS = str.maketrans("`afghjklmnqtuvwxyz{|}~+,-.0", "◆▒°±░┘┐┌└┼─├┤┴┬│≤≥π≠£·→←↑↓█")
TOKEN = re.compile(r"\x1b\[([0-9;:]*)m|\x1b\].*?(?:\x07|\x1b\\)|(.)", re.DOTALL)
SWITCHES: dict[int, dict[str, Any]] = {
    1: {"bold": True}, 2: {"dim": True}, 4: {"underline": True}, 7: {"reverse": True},
    22: {"bold": False, "dim": False}, 24: {"underline": False}, 27: {"reverse": False},
}

ARMS = {"─": "lr", "│": "ud", "┌": "rd", "┐": "ld", "└": "ru", "┘": "lu", "├": "udr", "┤": "udl",
        "┬": "lrd", "┴": "lru", "┼": "lrud", "╴": "l", "╵": "u", "╶": "r", "╷": "d"}
HEAVY_ARMS = dict(zip("━┃┏┓┗┛┣┫┳┻╋╸╹╺╻", ARMS.values()))
ROUNDED = {"╭": (1, 1), "╮": (-1, 1), "╰": (1, -1), "╯": (-1, -1)}
# Bits for the top left, top right, bottom left and bottom right quarter.
QUARTERS = dict(zip("▘▝▀▖▌▞▛▗▚▐▜▄▙▟", range(1, 15)))
BRAILLE_DOTS = ((0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3))


@dataclass(frozen=True)
class Style:
    ink: Color
    paper: Color
    bold: bool = False
    dim: bool = False
    underline: bool = False
    reverse: bool = False


class Theme:
    def __init__(self, colors: str) -> None:
        ink, paper, *self.palette = [tuple(bytes.fromhex(word)) for word in colors.split()]
        self.plain = Style(ink, paper)
        levels = (0, 95, 135, 175, 215, 255)
        self.palette += [(r, g, b) for r in levels for g in levels for b in levels]
        self.palette += [(8 + 10 * step,) * 3 for step in range(24)]

    def color(self, code: int, rest: Iterator[int], default: Color) -> Color:
        if code % 10 == 9:
            return default
        if code % 10 != 8:
            return self.palette[code % 10 + (8 if code >= 90 else 0)]
        return self.palette[next(rest)] if next(rest) == 5 else (next(rest), next(rest), next(rest))

    def apply(self, style: Style, parameters: str) -> Style:
        codes = (int(word.split(":")[0] or 0) for word in parameters.split(";"))
        for code in codes:
            if code == 0:
                style = self.plain
            elif code // 10 in (3, 9):
                style = replace(style, ink=self.color(code, codes, self.plain.ink))
            elif code // 10 in (4, 10):
                style = replace(style, paper=self.color(code, codes, self.plain.paper))
            else:
                style = replace(style, **SWITCHES.get(code, {}))
        return style


def columns_of(text: str) -> int:
    return 2 if unicodedata.east_asian_width(text[0]) in "WF" else 1


def parse(capture: str, theme: Theme) -> list[list[tuple[str, Style]]]:
    rows: list[list[tuple[str, Style]]] = [[]]
    style, graphics = theme.plain, False
    for token in TOKEN.finditer(capture.removesuffix("\n")):
        parameters, text = token.groups()
        if parameters is not None:
            style = theme.apply(style, parameters)
        elif text == "\n":
            rows.append([])
        elif text in ("\x0e", "\x0f"):
            graphics = text == "\x0e"
        elif text and unicodedata.combining(text) and rows[-1]:
            rows[-1][-1] = (rows[-1][-1][0] + text, style)
        elif text:
            rows[-1].append((text.translate(VT100_GRAPHICS) if graphics else text, style))
    return rows


def line_boxes(arms: str, stroke: int) -> list[Box]:
    left, top = (WIDTH - stroke) / 2, (HEIGHT - stroke) / 2
    right, bottom = left + stroke, top + stroke
    boxes: dict[str, Box] = {"l": (0, top, right, bottom), "r": (left, top, WIDTH, bottom),
                             "u": (left, 0, right, bottom), "d": (left, top, right, HEIGHT)}
    return [boxes[arm] for arm in arms]


def boxes_of(character: str) -> list[Box]:
    """The rectangles that make up a character; none when it is not made of rectangles."""
    code = ord(character)
    if character in ARMS:
        return line_boxes(ARMS[character], STROKE)
    if character in HEAVY_ARMS:
        return line_boxes(HEAVY_ARMS[character], 2 * STROKE)
    if "▁" <= character <= "█":
        return [(0, HEIGHT * (ord("█") - code) / 8, WIDTH, HEIGHT)]
    if "▉" <= character <= "▏":
        return [(0, 0, WIDTH * (ord("▐") - code) / 8, HEIGHT)]
    if character in QUARTERS:
        return [(x * WIDTH / 2, y * HEIGHT / 2, (x + 1) * WIDTH / 2, (y + 1) * HEIGHT / 2)
                for y in (0, 1) for x in (0, 1) if QUARTERS[character] >> (2 * y + x) & 1]
    if "⠁" <= character <= "⣿":
        pitch = WIDTH / 2
        return [(x * pitch + 1, y * pitch + 1, (x + 1) * pitch - 1, (y + 1) * pitch - 1)
                for bit, (x, y) in enumerate(BRAILLE_DOTS) if code >> bit & 1]
    return []


def draw_shapes(boxes: list[Box], radius: float = 0) -> Any:
    """Filled rectangles or, given a radius, rounded outlines, with smooth edges."""
    mask = Image.new("L", (WIDTH * OVERSAMPLING, HEIGHT * OVERSAMPLING))
    for box in boxes:
        left, top, right, bottom = (round(edge * OVERSAMPLING) for edge in box)
        ImageDraw.Draw(mask).rounded_rectangle(
            (left, top, right - 1, bottom - 1), radius * OVERSAMPLING, None if radius else 255,
            outline=255, width=STROKE * OVERSAMPLING if radius else 1)
    return mask.reduce(OVERSAMPLING)


def rounded_corner(across: int, down: int) -> Any:
    """One corner of a frame so large that its other three lie outside the cell."""
    x, y = (WIDTH - across * STROKE) / 2, (HEIGHT - down * STROKE) / 2
    left, right = sorted((x, x + across * 2 * HEIGHT))
    top, bottom = sorted((y, y + down * 2 * HEIGHT))
    return draw_shapes([(left, top, right, bottom)], radius=WIDTH / 2)


@functools.cache
def font(bold: bool) -> Any:
    return ImageFont.truetype(f"DejaVuSansMono{'-Bold' if bold else ''}.ttf", FONT_SIZE)


@functools.cache
def glyph(text: str, bold: bool) -> Any:
    """How much ink each pixel of a cell gets."""
    if text in ROUNDED:
        return rounded_corner(*ROUNDED[text])
    if boxes := boxes_of(text[0]):
        return draw_shapes(boxes)
    shade = 64 * ("░▒▓".find(text) + 1)
    mask = Image.new("L", (WIDTH * columns_of(text), HEIGHT), shade)
    if not shade and text != "\N{BRAILLE PATTERN BLANK}":
        ImageDraw.Draw(mask).text((0, BASELINE), text, 255, font(bold), anchor="ls")
    return mask


def draw_cell(picture: Any, x: int, y: int, text: str, style: Style) -> None:
    ink, paper = (style.paper, style.ink) if style.reverse else (style.ink, style.paper)
    if style.dim:
        ink = tuple(round(0.58 * front + 0.42 * back) for front, back in zip(ink, paper))
    right = x + WIDTH * columns_of(text)
    picture.paste(paper, (x, y, right, y + HEIGHT))
    picture.paste(ink, (x, y, right, y + HEIGHT), glyph(text, style.bold))
    if style.underline:
        picture.paste(ink, (x, y + BASELINE + 2, right, y + BASELINE + 3))


def render(capture: str, theme: Theme, least_columns: int) -> Any:
    rows = parse(capture, theme)
    columns = max(least_columns, *(sum(columns_of(text) for text, _ in row) for row in rows))
    size = (columns * WIDTH + 2 * MARGIN, len(rows) * HEIGHT + 2 * MARGIN)
    picture = Image.new("RGB", size, theme.plain.paper)
    for number, row in enumerate(rows):
        x = MARGIN
        for text, style in row:
            draw_cell(picture, x, MARGIN + number * HEIGHT, text, style)
            x += WIDTH * columns_of(text)
    return picture


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", help="the PNG file to write")
    parser.add_argument("--light", action="store_true", help="dark text on a light background")
    parser.add_argument("--columns", type=int, default=0,
                        help="the terminal's width, if no line of the capture fills it")
    arguments = parser.parse_args()
    capture = sys.stdin.buffer.read().decode(errors="replace")
    theme = Theme(LIGHT if arguments.light else DARK)
    render(capture, theme, arguments.columns).save(arguments.picture, optimize=True)


if __name__ == "__main__":
    main()
