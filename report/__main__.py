"""The ``report`` command. A build with nothing to do ends here, before anything is imported."""

import sys

from report import stamp


def main() -> None:
    match sys.argv[1:]:
        case ["build", *folder] if len(folder) < 2 and stamp.holds(*folder or ["."]):
            print("build/report.pdf is up to date")
        case _:
            from report.cli import cli

            cli(prog_name="report")


if __name__ == "__main__":
    main()
