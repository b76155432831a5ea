"""What the job of tests/support/chain must give, worked out here without it."""

from dataclasses import dataclass
from pathlib import Path

from harness import BIN

CHAIN = BIN / "chain"
CHAIN_ON_STAND_IN = BIN / "chain-stand-in"


@dataclass
class Chain:
    groups: int = 1
    units: int = 100
    stages: int = 5
    wide_words: int = 3000
    wide_every: int = 7

    @property
    def job(self):
        return "chain " + " ".join(
            f"--{name.replace('_', '-')} {value}" for name, value in vars(self).items()
        )

    def stages_of(self, group):
        return self.stages if group % self.wide_every == 0 else 1

    def total(self, group):
        total, weight = 0, 0
        for stage in range(self.stages_of(group)):
            stage_sum = (stage * self.units**2 + self.units * (self.units - 1) // 2) * (weight + 1)
            total, weight = total + stage_sum, (stage_sum + group) % 1009 + 1
        return total

    def rows(self):
        return [f"{group},{self.total(group)}" for group in range(self.groups) if group % 3 != 2]

    def check(self, directory):
        assert (Path(directory) / "results.csv").read_text().split("\n") == ["group,total", *self.rows(), ""]
        counts = [str(self.stages_of(group) * self.units) for group in range(self.groups)]
        assert (Path(directory) / "counts.txt").read_text().split() == counts
