"""`connote corpus`: how a set of long texts describes its characters."""
