import sys

from ascend_tui.cli import main

sys.exit(main())
