"""The furrow command."""

import sys
from typing import NoReturn

from furrow.jobs import built_in


def main() -> NoReturn:
    built_in().main(["furrow" if sys.argv[0].endswith("__main__.py") else sys.argv[0], *sys.argv[1:]], {})


if __name__ == "__main__":
    main()
