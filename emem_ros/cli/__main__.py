import sys

from emem_ros.cli.main import main

sys.exit(main())
