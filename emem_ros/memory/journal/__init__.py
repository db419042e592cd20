"""What has changed, and who is to be told of it."""
