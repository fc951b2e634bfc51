"""How time and memory grow from an evaluation of 1,000 matches to one of 10,000."""

import shutil
from pathlib import Path

from benchmarks.measuring import Took, measure

SIZES = 1_000, 10_000


def evaluation(matches: int) -> tuple[object, ...]:
    return "eval", "quick", "-w", "bot:hunter", "--matches", matches, "--out", matches


def stages(matches: int) -> dict[str, Took]:
    took = {"playing": measure(*evaluation(matches)), "scoring": measure("replay", matches)}
    files = [path.stat().st_size for path in Path(str(matches)).rglob("*") if path.is_file()]
    print(f"{matches:,} matches: {sum(files) / 1e6:.0f} MB in {len(files):,} files")
    for folder in sorted(Path(str(matches), "matches").iterdir())[::10]:
        shutil.rmtree(folder)
    return took | {"resuming with a tenth to play": measure("resume", matches)}


def main() -> None:
    small, large = map(stages, SIZES)
    for stage in small:
        few, many = small[stage], large[stage]
        print(
            f"{stage}: {few.seconds:.1f} s and {many.seconds:.1f} s "
            f"({many.seconds / few.seconds:.1f} times); "
            f"{few.megabytes:.0f} MB and {many.megabytes:.0f} MB "
            f"({many.megabytes / few.megabytes:.2f} times)"
        )
