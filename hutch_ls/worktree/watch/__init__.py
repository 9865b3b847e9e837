"""File watchers, which only hint at where a scan should look."""
