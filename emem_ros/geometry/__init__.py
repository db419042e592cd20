"""Poses, boxes, the pinhole camera and the transform buffer."""
