<?xml version="1.0" encoding="UTF-8"?>
<!--
  Fast DDS 3 asks a peer for the definition of each type that it has not registered yet, and matches that peer's
  endpoints only after the reply. It asks once. Where two programs start together, that exchange can be lost, and then a
  service looks ready but never answers. ROS takes no types from it, so it is turned off.
-->
<dds xmlns="http://www.eprosima.com">
  <profiles>
    <participant profile_name="emem_ros" is_default_profile="true">
      <rtps>
        <propertiesPolicy>
          <properties>
            <property>
              <name>fastdds.type_propagation</name>
              <value>registration_only</value>
            </property>
          </properties>
        </propertiesPolicy>
      </rtps>
    </participant>
  </profiles>
</dds>
