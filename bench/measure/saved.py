"""The results that the docs show."""

import dataclasses
import datetime
import json
import os
import platform
import re
from pathlib import Path
from typing import Any

from measure import chart, markdown
from measure.figure import Figure

DOCS = Path(__file__).resolve().parents[2] / "docs"


def machine(postgres: str) -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    return (
        f"{len(os.sched_getaffinity(0))} CPUs ({model[1] if model else platform.machine()}), {memory:.0f} GiB, "
        f"{platform.freedesktop_os_release()['PRETTY_NAME']}, PostgreSQL {postgres}"
    )


def save(section: str, figures: list[Figure], measured_on: str, whole: bool) -> None:
    """Replaces a section, or only these figures of it, and writes the chart and the tables again."""
    file = DOCS / "performance.json"
    sections: dict[str, list[dict[str, Any]]] = json.loads(file.read_text()) if file.exists() else {}
    kept = [] if whole else sections.get(section, [])
    facts = {"date": datetime.date.today().isoformat(), "machine": measured_on}
    fresh = [dataclasses.asdict(each) | {"ratio": each.ratio, "met": each.met} | facts for each in figures]
    sections[section] = list({(each["name"], each["peer"]): each for each in kept + fresh}.values())

    file.write_text(json.dumps(sections, indent=1) + "\n")
    fields = [field.name for field in dataclasses.fields(Figure)]
    saved = {name: [Figure(*(row[field] for field in fields)) for row in rows] for name, rows in sections.items()}
    file.with_suffix(".svg").write_text(chart.draw([figure for each in saved.values() for figure in each]))
    replace_table(file.with_suffix(".md"), section, markdown.table(saved[section]))


def replace_table(page: Path, section: str, table: str) -> None:
    """The first one under the section's heading."""
    pattern = rf"(?ms)(^## {section.capitalize()}$.*?)(?:^\|[^\n]*\n)+"
    page.write_text(re.sub(pattern, lambda found: f"{found[1]}{table}\n", page.read_text(), count=1))
