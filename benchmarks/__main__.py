"""`python -m benchmarks [NAME...]` prints Markdown tables; with no name, every `speed_*` module."""

import importlib
import sys
from pathlib import Path

if __name__ == "__main__":
    everything = sorted(path.stem for path in Path(__file__).parent.glob("speed_*.py"))
    for name in sys.argv[1:] or everything:
        print(f"\n## {name}\n\n| Case | Measured | Target |\n|---|---|---|", flush=True)
        for row in importlib.import_module(f"benchmarks.{name}").run():
            print(f"| {' | '.join(row)} |", flush=True)
