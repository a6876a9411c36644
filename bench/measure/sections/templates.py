"""Migrating afresh, building a template and hitting it, as schemas and inputs grow."""

import random
from collections.abc import Iterator
from pathlib import Path

from rig.system import Command, new_folder

from measure import django_project
from measure.arena import Arena, migrating, session
from measure.cache import building, hitting
from measure.figure import Figure
from measure.timing import Trial

INPUT_FILE_BYTES = 2000


def schemas(arena: Arena) -> Iterator[tuple[str, Command, str, float]]:
    """A name, the options that set it up, the template's input, and seconds enough to make a spare of it."""
    for tables in arena.size((20, 200, 2000), (20,)):
        file = arena.migration(tables)
        yield f"{tables:,} tables and indexes", migrating(file), file.name, max(0.5, tables / 1000)
    project = django_project.contrib_project(arena.scratch)
    yield "Django's contrib apps", ("--repo-path", project, "--setup", django_project.MIGRATE), "settings.py", 0.5


def input_tree(scratch: Path, files: int) -> Path:
    tree = new_folder(scratch, "inputs")
    chance = random.Random(0)
    for n in range(files):
        folder = tree / f"app{n // 100}"
        folder.mkdir(exist_ok=True)
        (folder / f"{n:05}.sql").write_text(chance.randbytes(INPUT_FILE_BYTES // 2).hex())
    return tree


def measure(arena: Arena) -> Iterator[Figure]:
    # Apart, since the spares of each new template would push out those of the others.
    builder = arena.another_home()
    for name, setup, template_input, seconds in schemas(arena):
        child: Command = ("sleep", str(seconds))
        cached = [*setup, "--template-input", template_input]
        trials: list[Trial] = [session(arena.ours, child, *setup), building(builder, child, cached)]
        fresh, built, hit = arena.costs(child, [*trials, hitting(arena.ours, child, cached)], rounds=3)
        (hurried,) = arena.costs(["true"], [hitting(builder, ["true"], cached)], rounds=3)
        yield Figure(f"{name}: built", "ms", built, "a fresh migration", fresh)
        yield Figure(f"{name}: hit", "ms", hit, "a fresh migration", fresh)
        yield Figure(f"{name}: hit, its spare unfinished", "ms", hurried, "a fresh migration", fresh)

    child = ("sleep", "0.1")
    counts = (1, 100, arena.size(10_000, 1000))
    options = ("--setup", "true", "--template-input", ".", "--repo-path")
    hits = [hitting(builder, child, [*options, input_tree(arena.scratch, count)]) for count in counts]
    single, *costs = arena.costs(child, hits, rounds=9)
    for count, cost in zip(counts[1:], costs, strict=True):
        name = f"A hit with a key over {count:,} files of {INPUT_FILE_BYTES // 1000} kB"
        yield Figure(name, "ms", cost, "a key over one file", single)
