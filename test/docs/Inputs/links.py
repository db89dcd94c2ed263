"""Checks that the manual's links lead somewhere, and that the README lists it all."""

import re
import sys
from pathlib import Path


def prose(page: Path) -> str:
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.S)


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings}


root = Path(sys.argv[1])
readme = root / "README.md"
pages = sorted(root.glob("docs/**/*.md"))
faults = [
    f"README.md does not list {page.name}"
    for page in pages
    if f"({page.relative_to(root)})" not in prose(readme)
]
for page in [*root.glob("*.md"), root / "test/bench/README.md", *pages]:
    text = re.sub(r"`[^`]*`", "", prose(page))
    for file, anchor in re.findall(r"\]\(([^):#]*)(?:#([^)]*))?\)", text):
        target = page.parent / file if file else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            faults.append(f"{page.name} links to {file}#{anchor}, which is missing")
sys.exit("\n".join(faults) or None)
