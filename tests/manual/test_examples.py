"""Every example of the manual runs. Those of one page run in order, in one folder."""

import functools
import re

import pytest
from pages import BLOCK, EXAMPLES, FRAMES, PAGES, Example, examples_in
from reader import Reader


@pytest.fixture(scope="module")
def reader_of(tmp_path_factory):
    return functools.cache(lambda page: Reader(tmp_path_factory.mktemp("home")))


@pytest.mark.parametrize("example", EXAMPLES, ids=str)
def test_example(example, reader_of, request):
    if example.mark == "not run" or (example.mark and not request.config.getoption("slow")):
        pytest.skip(f"{example} is marked `{example.mark}: {example.reason}`")
    reader_of(example.page).follow(example, *filter(example.fits, FRAMES))


@pytest.mark.parametrize("frame", FRAMES, ids=lambda frame: frame.name)
def test_a_frame_fits_one_example(frame):
    assert sum(example.fits(frame) for example in EXAMPLES) == 1


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_command_or_fence_is_outside_the_blocks(page):
    prose = BLOCK.sub("", page.read_text())
    assert not re.findall(r"(?m)^ *```.*|^    (?:\$|cargo|make|pip|taes) .*", prose)


def test_blocks_and_marks_are_read():
    text = (
        "```text\nart\n```\n<!-- slow: a minute -->\n```sh\na\n```\n- item\n  ```go\n  b\n  ```\n"
    )
    assert list(examples_in("page", text)) == [
        Example("page", 5, "sh", "a\n", "slow", "a minute"),
        Example("page", 9, "go", "b\n", None, None),
    ]


@pytest.mark.parametrize(
    ("language", "code", "shown"),
    [
        ("sh", "taes inspect absent | cat\ntrue\n", "absent"),
        ("python", "print(6 * 7)\nassert False\n", "42"),
        ("js", "throw 6 * 7;\n", "42"),
        ("rust", "taes::Aes::new(&[0; 5])?;\n", "Error: "),
        ("go", "package main\n", "nothing runs"),
    ],
)
def test_a_wrong_example_fails(reader_of, language, code, shown):
    with pytest.raises(AssertionError, match=shown):
        reader_of("controls").follow(Example("controls", 1, language, code, None, None))
