#!/usr/bin/env python3
"""Checks that each dependency of a published crate is locked at the least version that it allows.

Every other check is then one of the minimal versions. Reads `cargo metadata` on standard input.
"""

import json
import re
import sys
from collections.abc import Iterator
from typing import Any


def least(requirement: str) -> str:
    """The first version that meets a requirement such as `^1.2`."""
    return ".".join([*re.findall(r"\d+", requirement), "0", "0", "0"][:3])


def faults(metadata: Any) -> Iterator[str]:
    packages = {package["id"]: package for package in metadata["packages"]}
    for node in metadata["resolve"]["nodes"]:
        package = packages[node["id"]]
        if node["id"] not in metadata["workspace_members"] or package["publish"] == []:
            continue
        locked = {(packages[id]["name"], packages[id]["version"]) for id in node["dependencies"]}
        for dependency in package["dependencies"]:
            name, version = dependency["name"], least(dependency["req"])
            if dependency["kind"] != "dev" and (name, version) not in locked:
                yield f"{package['name']} allows {name} {version}: require what Cargo.lock has"


if __name__ == "__main__":
    sys.exit("\n".join(faults(json.load(sys.stdin))) or None)
