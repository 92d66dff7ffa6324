"""Finds the examples in README.md and docs/, and the frame of each.

Every fenced block runs, without being registered anywhere. The blocks of a page run in order, on a
terminal that answers their password prompts, in a copy of the project with a home folder of its
own. Blocks of `text` are diagrams, and `make test...` lines are only looked up, since CI runs those
targets itself.

- If an example reads a file, such as `notes.txt`, make the file in `files.sh`.
- If it is a fragment, or has a result worth checking, write a frame in `frames/`: a program that
  sets things up, includes the example, and checks the result.
- If it takes minutes, put `<!-- slow: why -->` on the line before it. Only `make test-manual-slow`
  then runs it.
- If it cannot run, put `<!-- not run: why -->` there.
"""

import re
from dataclasses import dataclass
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
PAGES = [PROJECT / "README.md", *sorted(PROJECT.glob("docs/*.md"))]
FRAMES = sorted(path for path in Path(__file__).with_name("frames").iterdir() if path.is_file())

BLOCK = re.compile(
    r"(?:^ *<!-- (?P<mark>not run|slow): (?P<reason>.+?) -->\n+)?"
    r"^(?P<indent> *)(?P<fence>```+|~~~+)(?P<language>.*)\n"
    r"(?P<code>(?:.*\n)*?)(?P=indent)(?P=fence)$",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Example:
    page: str
    line: int
    language: str
    code: str
    mark: str | None
    reason: str | None

    def __str__(self):
        return f"{self.page}:{self.line}"

    def fits(self, frame):
        """A frame names its example in a line `Frames PAGE: SOME TEXT OF THE EXAMPLE`."""
        page, text = re.search(r"Frames (\S+): (.+)", frame.read_text()).groups()
        return page == self.page and text in self.code


def examples_in(page, text):
    for block in BLOCK.finditer(text):
        # Unmarked text is a diagram or a synopsis.
        if block["language"] != "text" or block["mark"]:
            yield Example(
                page,
                text.count("\n", 0, block.start("fence")) + 1,
                block["language"].strip(),
                re.sub(rf"(?m)^{block['indent']}", "", block["code"]),
                block["mark"],
                block["reason"],
            )


EXAMPLES = [
    example
    for page in PAGES
    for example in examples_in(str(page.relative_to(PROJECT)), page.read_text())
]
