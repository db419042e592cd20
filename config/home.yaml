# The built-in home (sim:=home). Its robot has the default topics, frames and joints.
/**/emem_sim:
  ros__parameters:
    clock_rate: 20.0  # a day in 72 minutes, so that things go stale and people move them while you watch
    moving_clock_rate: 20.0
    camera:
      lockstep: true
/**/emem_perception:
  ros__parameters:
    qos: reliable  # best effort loses some images of this size, and in lockstep each loss is a wait
