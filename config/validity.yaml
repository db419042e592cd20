# Validity periods: the age at which the chance that an object has stayed put falls to 0.8.
# Copy this file, and give it as --config or as the parameter `validity_file`. It needs only the lines that differ.

# For a label that neither classes.yaml nor your file knows
default: 8 hours

# Over the periods in classes.yaml. The memory replaces each with what it learns, unless it is pinned:
#
#   classes:
#     cup: 90 min
#     keys: {period: 1 hour, pinned: true}
classes: {}

# A place overrides the class, for everything there or class by class:
#
#   places:
#     attic: 6 months
#     dining table: {cup: 20 min, default: 1 hour}
places: {}

# Classes of your own, with the fields that classes.yaml lists:
#
#   catalog:
#     beaker: {kind: glass, count: 40}
catalog: {}
