"""Answers lookups with the real tf2, in the system's Python: JSON on standard input and output."""

import json
import sys

import rospy
import tf2_py
from geometry_msgs.msg import TransformStamped

links, lookups = json.load(sys.stdin)
core = tf2_py.BufferCore(rospy.Duration(30))
for parent, child, t, position, orientation, static in links:
    message = TransformStamped(child_frame_id=child)
    message.header.frame_id, message.header.stamp = parent, rospy.Time.from_sec(t)
    p, q = message.transform.translation, message.transform.rotation
    (p.x, p.y, p.z), (q.x, q.y, q.z, q.w) = position, orientation
    (core.set_transform_static if static else core.set_transform)(message, "test")

answers = []
for target, source, t in lookups:
    try:
        found = core.lookup_transform_core(target, source, rospy.Time.from_sec(t or 0)).transform
    except tf2_py.TransformException:
        answers.append(None)
    else:
        p, q = found.translation, found.rotation
        answers.append([[p.x, p.y, p.z], [q.x, q.y, q.z, q.w]])
json.dump(answers, sys.stdout)
