"""Reads a recipe's page for tools/test-recipes.

page.py commands PAGE HEADING   prints the sh blocks under that heading
page.py headings PAGE           prints each heading that has an sh block
page.py excerpts PAGE FOLDER    fails unless every other block is part of a file in FOLDER
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple


class Block(NamedTuple):
    heading: str
    language: str
    text: str


def blocks(page: str) -> Iterator[Block]:
    heading = ""
    for match in re.finditer(r"^#+ ([^\n]+)$|^```(\w*)\n(.*?)^```$", Path(page).read_text(), re.MULTILINE | re.DOTALL):
        if match[1]:
            heading = match[1]
        else:
            yield Block(heading, match[2], match[3])


def main(arguments: list[str]) -> None:
    match arguments:
        case ["commands", page, heading]:
            commands = [block.text for block in blocks(page) if block.language == "sh" and block.heading == heading]
            if not commands:
                sys.exit(f"{page} has no sh block under '{heading}'")
            print(*commands, sep="", end="")
        case ["headings", page]:
            print(*(block.heading for block in blocks(page) if block.language == "sh"), sep="\n")
        case ["excerpts", page, folder]:
            files = [path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()]
            for block in blocks(page):
                if block.language != "sh" and not any(block.text.encode() in file for file in files):
                    sys.exit(f"The {block.language} block under '{block.heading}' is in no file of the example")
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    main(sys.argv[1:])
