"""Times pgsandbox beside its peers. Each figure is a median, with ours and the peer taking turns, and a ratio above 1
is in our favour. docs/performance.md has the method. With `--build FOLDER` as the first arguments, it times the
programs that are in that folder, and builds nothing. $PGSANDBOX names the command-line program alone."""

import argparse
import signal
import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

from rig.system import RigError, scratch_folder

from measure import markdown, saved
from measure.arena import Arena, open_arena
from measure.figure import Figure

# Modules of measure.sections. Those of one group share their servers and templates, which take long to make.
GROUPS = (
    ("runs", "templates", "profile", "leases", "servers", "library", "stream"),
    ("packaged",),
    ("seed",),
    ("project", "partitions", "inspection"),
    ("commands",),
)
SECTIONS = [name for group in GROUPS for name in group]
SECONDS_FOR_A_SECTION = 300


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/run [--build FOLDER]", description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"{', '.join(SECTIONS)} [default: all]")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--quick", action="store_true", help="small inputs and one round, to see that it all works")
    mode.add_argument("--save", action="store_true", help="update docs/performance.* and bench/targets.md")
    options = parser.parse_intermixed_args()
    if unknown := [name for name in options.sections if name not in SECTIONS]:
        parser.error(f"there is no section {unknown[0]}; choose from {', '.join(SECTIONS)}")
    return options


@contextmanager
def reporting(name: str, failed: list[str]) -> Iterator[None]:
    """A failure, or a hang, ends only this part."""

    def give_up(*_: object) -> None:
        raise RigError(f"it took over {SECONDS_FOR_A_SECTION} s")

    signal.signal(signal.SIGALRM, give_up)
    signal.alarm(SECONDS_FOR_A_SECTION)
    try:
        yield
    except Exception as problem:
        cause = problem if isinstance(problem, RigError) else traceback.format_exc()
        print(f"bench/run: {name} failed: {cause}", file=sys.stderr, flush=True)
        failed.append(name)
    finally:
        signal.alarm(0)


def run_section(arena: Arena, name: str, machine: str, save: bool, failed: list[str]) -> None:
    """What a section measured before it failed is printed, but only a whole one is saved."""
    started = time.monotonic()
    figures: list[Figure] = []
    with reporting(name, failed):
        for figure in import_module(f"measure.sections.{name}").measure(arena):
            figures.append(figure)
        if save:
            saved.save(name, figures, machine)
    print(f"## {name.capitalize()}\n\n{markdown.table(figures, with_targets=True)}\n")
    print(f"{'Failed after' if name in failed else 'Measured in'} {time.monotonic() - started:.0f} s.\n", flush=True)


def main() -> int:
    """A missed target is a result. Only a section that could not be measured is a failure."""
    options = parse_arguments()
    started = time.monotonic()
    failed: list[str] = []
    for group in GROUPS:
        if chosen := [name for name in group if name in (options.sections or SECTIONS)]:
            servers = f"the servers of {', '.join(chosen)}"
            with reporting(servers, failed), scratch_folder() as scratch, open_arena(scratch, options.quick) as arena:
                machine = saved.machine(arena.ours.column("SHOW server_version")[0].split()[0])
                for name in chosen:
                    run_section(arena, name, machine, options.save, failed)
    print(f"It took {time.monotonic() - started:.0f} s in all. Failed: {'; '.join(failed) or 'nothing'}.")
    return 1 if failed else 0


sys.exit(main())
