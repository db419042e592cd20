"""From images to views: detectors, captioner, embedders, and lifting boxes to 3D."""
