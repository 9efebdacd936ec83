"""Lets `python -m rulecheck` stand in for the command, and keeps a Ctrl-C during start-up quiet."""

import sys


def main() -> None:
    try:
        from rulecheck.cli import main as commands

        commands.main()
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
