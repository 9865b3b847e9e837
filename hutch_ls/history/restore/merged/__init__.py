"""Plans that take chosen changes back, merged around all else. Nothing here picks the turn or writes."""
