"""The nodes' Fast DDS profile.

- They receive over UDP. A restarted node takes the shared-memory port of the one that was killed,
  and those who had the old port open may write into it for ever.
- They announce themselves often. A node that starts, or starts again, may miss the first answers,
  and would wait three seconds for the next.
- They offer a lost message again after a tenth of a second, not three seconds.
"""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

_PROFILE = """<profiles xmlns="http://www.eprosima.com">
  <participant profile_name="hide" is_default_profile="true">
    <rtps>
      <defaultUnicastLocatorList><locator><udpv4/></locator></defaultUnicastLocatorList>
      <builtin><discovery_config>
        <initialAnnouncements><count>40</count><period>{tenth}</period></initialAnnouncements>
        <leaseAnnouncement><sec>0</sec><nanosec>500000000</nanosec></leaseAnnouncement>
      </discovery_config></builtin>
    </rtps>
  </participant>
  <data_writer profile_name="hide_writer" is_default_profile="true">
    <times><{heartbeat}>{tenth}</{heartbeat}></times>
  </data_writer>
</profiles>"""
_TENTH = "<sec>0</sec><nanosec>100000000</nanosec>"
_VARIABLES = ("FASTDDS_DEFAULT_PROFILES_FILE", "FASTRTPS_DEFAULT_PROFILES_FILE")


def is_jazzy() -> bool:
    return os.environ.get("ROS_DISTRO") == "jazzy"


@contextmanager
def dds_profile() -> Iterator[None]:
    """Create a process's first node within it. A profile of the user's own is left to stand."""
    if any(map(os.environ.get, _VARIABLES)):
        yield
        return
    # Jazzy has Fast DDS 2, which has other names for both.
    variable = _VARIABLES[is_jazzy()]
    heartbeat = "heartbeatPeriod" if is_jazzy() else "heartbeat_period"
    with tempfile.NamedTemporaryFile(prefix="hide-", suffix=".xml", buffering=0) as file:
        file.write(_PROFILE.format(heartbeat=heartbeat, tenth=_TENTH).encode())
        os.environ[variable] = file.name
        try:
            yield
        finally:
            del os.environ[variable]
