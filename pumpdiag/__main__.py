import sys


def _main() -> int:
    from pumpdiag.cli import main

    return main()


if __name__ == "__main__":
    if sys.stderr is None:
        from pumpdiag.gui.start_failure import run_without_console

        sys.exit(run_without_console(_main))
    sys.exit(_main())
