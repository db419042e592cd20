"""From boxes in the image to boxes in the map."""
