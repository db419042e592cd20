from emem_ros.nodes.simulators.gazebo_server import bridge_command


def test_ros_gz_is_used_where_it_is_installed(tmp_path, monkeypatch):
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path))
    assert bridge_command()[-1] == "emem_ros.nodes.simulators.gazebo_bridge"

    index = tmp_path / "share/ament_index/resource_index/packages"
    index.mkdir(parents=True)
    (index / "ros_gz_bridge").touch()
    program, *arguments = bridge_command()
    assert program == f"{tmp_path}/lib/ros_gz_bridge/parameter_bridge"
    assert "gz/camera/image@sensor_msgs/msg/Image[gz.msgs.Image" in arguments
    assert "gz/left_wheel@std_msgs/msg/Float64]gz.msgs.Double" in arguments

    (tmp_path / "gz-python").touch(0o755)  # but not with a Gazebo that it was not built for
    assert bridge_command()[0] == f"{tmp_path}/gz-python"
