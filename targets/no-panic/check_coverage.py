#!/usr/bin/env python3
"""Checks that the proof names every public function, and the firmware every error and counter.

Usage: check_coverage.py DOC, where DOC is rustdoc's folder for the posewire crate.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

PROOF = Path(__file__).parent / "src"
FORMATS = Path(__file__).parent.parent / "cortex-m/src/bin/self-test/formats.rs"

# The game implements these. The proof calls through them to code that it knows nothing about.
CALLBACKS = {"Animator", "Behaviour", "Container", "LayeredAnimator"}


def functions(kind: str, name: str, page: str) -> Iterator[str]:
    """The paths of the functions that a page of rustdoc declares."""
    if kind == "fn":
        yield name
    elif name not in CALLBACKS:
        later = r'id="(?:deref-methods|trait-implementations|foreign-impls|implementors)'
        own = re.split(later, page)[0]
        for method in re.findall(r'id="(?:ty)?method\.(\w+)', own):
            yield f"{name}::{method}"


def paths_in(source: str) -> set[str]:
    """The names and the `Type::function` paths in Rust source, without comments or generics."""
    source = re.sub(r"//.*|::<[\w, ()]*>", "", source)
    source = re.sub(r"<[\w\[\]]+ as (\w+)(?:<\w+>)?>", r"\1", source)
    return set(re.findall(r"\b(?=(\w+::\w+))", source)) | set(re.findall(r"\w+", source))


def main(doc: Path) -> int:
    proved = paths_in("".join(path.read_text() for path in PROOF.glob("*.rs")))
    loggable = FORMATS.read_text()
    faults: list[str] = []
    count = 0
    for path in sorted(doc.rglob("*.*.html")):
        kind, name, _ = path.name.split(".")
        page = path.read_text()
        if kind not in {"enum", "fn", "struct", "trait"} or 'http-equiv="refresh"' in page:
            continue
        for function in functions(kind, name, page):
            count += 1
            if function not in proved:
                faults.append(f"the proof does not reach {function}")
        item = "::".join([*path.parent.relative_to(doc).parts, name])
        must_log = 'id="impl-Error-for-' in page or name.endswith("Counters")
        if must_log and f"<{item}>" not in loggable:
            faults.append(f"{FORMATS.name} lacks {item}")
    if count == 0:
        faults.append(f"{doc} documents no function")
    print("\n".join(faults) or f"the proof reaches all {count} public functions")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
