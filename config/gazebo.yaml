# The built-in home in Gazebo (sim:=gazebo).
/**/emem_sim:
  ros__parameters:
    clock_rate: 3.0  # Gazebo's real-time factor
    camera:
      width: 640
      lockstep: true
