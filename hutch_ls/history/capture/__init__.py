"""What changed since the last snapshot, and whose change it is. It knows nothing of restores."""
