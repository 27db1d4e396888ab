<?xml version="1.0" encoding="UTF-8"?>
<!-- Nodes that start together can miss one another's first five announcements, and would then wait
     three seconds for the next. -->
<profiles xmlns="http://www.eprosima.com">
  <participant profile_name="hide" is_default_profile="true">
    <rtps>
      <builtin>
        <discovery_config>
          <initialAnnouncements>
            <count>40</count>
            <period><sec>0</sec><nanosec>100000000</nanosec></period>
          </initialAnnouncements>
        </discovery_config>
      </builtin>
    </rtps>
  </participant>
</profiles>
