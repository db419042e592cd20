# Where a frame was taken from, and how far it saw.
geometry_msgs/Pose pose  # the optical frame in the map
Intrinsics intrinsics  # of the full image
sensor_msgs/Image depth_m  # 32FC1: small and min-pooled, spanning the full image; NaN marks a hole
float64 pose_sigma_m  # standard deviations of the localiser; 0 where it reports none
float64 pose_sigma_rad
float64 turn_rate_rad_s
bool has_odom
geometry_msgs/Pose odom  # the odometry frame in the map; a jump in it is a loop closure or a relocalisation
