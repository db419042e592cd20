"""What our programs ask of the middleware."""

import os

from emem_ros.common.resources import resource

PROFILE_VARIABLE, FORMER_PROFILE_VARIABLE = "FASTDDS_DEFAULT_PROFILES_FILE", "FASTRTPS_DEFAULT_PROFILES_FILE"


def use_shipped_profile() -> None:
    """Call it before the first node is made. A user's own profile stands. The file says what it is for."""
    if not (os.environ.get(PROFILE_VARIABLE) or os.environ.get(FORMER_PROFILE_VARIABLE)):
        os.environ[PROFILE_VARIABLE] = str(resource("config/fastdds.xml"))
