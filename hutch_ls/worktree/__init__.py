"""The files of the user: finding, scanning, watching and writing them. Nothing here knows the store."""
