"""Every Python block of the manual runs. Those of one page share a namespace."""

import doctest
import re

import pytest

import mixcert
from support import REPOSITORY

BLOCK = re.compile(r"^( *)```python\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
PAGES = [REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/**/*.md"))]


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if "```python" in page.read_text("utf-8")],
    ids=lambda page: str(page.relative_to(REPOSITORY)),
)
def test_a_page_runs(page):
    text, namespace = page.read_text("utf-8"), {"__name__": "__main__"}
    blocks = list(BLOCK.finditer(text))
    assert len(blocks) == text.count("```python")
    for block in blocks:
        # The blank lines give a traceback the page's own line numbers.
        code = "\n" * text.count("\n", 0, block.start(2)) + re.sub(f"(?m)^{block[1]}", "", block[2])
        exec(compile(code, page, "exec"), namespace)


def test_the_packages_example_runs():
    failed, attempted = doctest.testmod(mixcert)
    assert attempted and not failed
