"""``python -m nnetcourse``, for where the ``nnetcourse`` command is blocked or not on the PATH."""

import sys

from nnetcourse.cli import main

if __name__ == "__main__":
    sys.exit(main())
