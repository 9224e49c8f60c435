"""What a build tells whoever started it. This listener ignores it all; the terminal shows it."""

from pathlib import Path


class Progress:
    def started(self, experiment: str, reason: str, output: Path) -> None:
        """An experiment has begun; ``output`` grows with what it prints."""

    def finished(self, experiment: str, seconds: float, *, ok: bool) -> None:
        """An experiment has ended."""

    def note(self, text: str) -> None:
        """Something worth a line that is not an error."""
