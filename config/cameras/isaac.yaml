# Isaac Sim's ROS 2 camera helper, with its default topics.
/**:
  ros__parameters:
    color_topic: rgb
    depth_topic: depth
    camera_info_topic: camera_info
