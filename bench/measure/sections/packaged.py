"""The shortest runs again, with the program of the archive, the npm package and the wheel."""

import os
from collections.abc import Iterator
from dataclasses import replace

from rig.system import run

from measure import schemas
from measure.arena import Arena
from measure.figure import Figure
from measure.saved import ROOT
from measure.sections import runs, servers, templates


def find_program() -> str:
    if given := os.environ.get("PGSANDBOX_BENCH_PACKAGED"):
        return given
    run([ROOT / "tools/packaging/program"], dict(os.environ))
    return str(ROOT / "build/packaged/pgsandbox")


def measure(arena: Arena) -> Iterator[Figure]:
    arena.ours.product.program = find_program()
    schema = schemas.tables(arena, 200)
    figures = [*runs.measure(arena), templates.measure_hit(arena, schema, 5), servers.measure_hit(arena, schema, 2)]
    return (replace(figure, headline="") for figure in figures)
