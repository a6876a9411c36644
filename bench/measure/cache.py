"""Trials of the template cache, which make sure that they timed the path that they name."""

import json
import secrets

from rig.product import ManagedCluster
from rig.system import Command, RigError

from measure.arena import session
from measure.timing import Trial


def timed(cluster: ManagedCluster, child: Command, options: Command, outcome: str) -> float:
    wall, printed = session(cluster, child, *options, "--json").timed_output()
    template = json.loads(printed)["template"]
    if template["outcome"] != outcome:
        raise RigError(f"expected the template to be {outcome}: {template}")
    return wall


def building(cluster: ManagedCluster, child: Command, options: Command) -> Trial:
    return lambda: timed(cluster, child, [*options, f"--template-key=trial={secrets.token_hex()}"], "built")


def hitting(cluster: ManagedCluster, child: Command, options: Command) -> Trial:
    """Builds the template now."""
    timed(cluster, child, options, "built")
    return lambda: timed(cluster, child, options, "hit")
