"""Migrating afresh, building a template and hitting it, as schemas grow."""

import statistics
from collections.abc import Iterator
from dataclasses import replace

from measure import schemas
from measure.arena import Arena
from measure.figure import Figure
from measure.schemas import Schema

COPYING = "the script, copying a template"
MIGRATING = "the script, migrating"


def measure_hit(arena: Arena, schema: Schema, target: float | None, *options: str) -> Figure:
    hit, copying, own = arena.compare([schema.hitting(*options), schema.script(), schema.standing()], rounds=31)
    return Figure(f"{schema.name}: a later hit", "ms", hit, COPYING, copying, least_ratio=target, command=own)


def measure_schema(arena: Arena, schema: Schema, rounds: int, target: float | None) -> Iterator[Figure]:
    first_hits: list[float] = []

    def build() -> float:
        built, first_hit = schema.build_anew()
        first_hits.append(first_hit)
        return built

    built, fresh = arena.compare([build, arena.script(schema.child, setup=schema.setup)], rounds, warm_up=False)
    hit = measure_hit(arena, schema, target)

    yield Figure(f"{schema.name}: the run that builds", "ms", built, MIGRATING, fresh)
    yield Figure(f"{schema.name}: the first hit", "ms", statistics.median(first_hits), MIGRATING, fresh)
    headline = f"A run on {schema.name}, cached"
    yield Figure(hit.name, "ms", hit.ours, MIGRATING, fresh, headline="" if target else headline)
    yield replace(hit, headline=headline if target else "")


def measure(arena: Arena) -> Iterator[Figure]:
    yield from measure_schema(arena, schemas.tables(arena, 200), rounds=3, target=5)
    yield from measure_schema(arena, schemas.tables(arena, 2000), rounds=1, target=8)
    yield from measure_schema(arena, schemas.django(arena), rounds=3, target=None)
