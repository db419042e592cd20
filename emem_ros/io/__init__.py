"""The observation log, bags, image decoding and reports."""
