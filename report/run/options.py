"""How a build was asked for, and how it is given up."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Options:
    force: bool = False
    frozen: bool = False
    jobs: int | None = None
    watching: bool = False
    settling: bool = False  # experiments with unseen inputs have only just run


class Superseded(Exception):
    """The build was given up because the user has saved something newer."""
