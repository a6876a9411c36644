"""The results that the docs show."""

import dataclasses
import datetime
import json
import os
import platform
import re
from pathlib import Path
from typing import Any

from measure import chart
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
    """Replaces a section, or only these figures of it, and draws the chart again from all that is saved."""
    file = DOCS / "performance.json"
    sections: dict[str, list[dict[str, Any]]] = json.loads(file.read_text()) if file.exists() else {}
    kept = [] if whole else sections.get(section, [])
    facts = {"date": datetime.date.today().isoformat(), "machine": measured_on}
    fresh = [dataclasses.asdict(each) | {"ratio": each.ratio, "met": each.met} | facts for each in figures]
    sections[section] = list({(each["name"], each["peer"]): each for each in kept + fresh}.values())

    DOCS.mkdir(exist_ok=True)
    file.write_text(json.dumps(sections, indent=1) + "\n")
    fields = [field.name for field in dataclasses.fields(Figure)]
    in_order = sorted(sections, key=lambda name: name != "targets")
    saved = [Figure(*(each[field] for field in fields)) for name in in_order for each in sections[name]]
    file.with_suffix(".svg").write_text(chart.draw(saved))
