# Stereolabs ZED, with version 5.1 or later of its ROS 2 wrapper.
# On a robot that has its own localisation, start the wrapper with publish_tf:=false, or its frames get two parents.
/**:
  ros__parameters:
    color_topic: zed/zed_node/rgb/color/rect/image
    depth_topic: zed/zed_node/depth/depth_registered
    camera_info_topic: zed/zed_node/rgb/color/rect/camera_info
