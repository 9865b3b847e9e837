"""The life of sessions, turns and calls. It takes snapshots, but does not know how a restore is planned."""
