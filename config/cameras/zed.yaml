# Stereolabs ZED, with version 5.1 or later of its ROS 2 wrapper.
/**:
  ros__parameters:
    color_topic: zed/zed_node/rgb/color/rect/image
    depth_topic: zed/zed_node/depth/depth_registered
    camera_info_topic: zed/zed_node/rgb/color/rect/camera_info
