"""How Hutch's processes reach one another: hooks, the command line, editors' servers, the headless resident.

The store and its lock are the truth, so nothing here is needed for a right history of the disk. The link adds
warm watchers and unsaved buffers. Every wait on it is bounded.

Every hook imports `client`, `registry`, `transport` and `wire`, which therefore import next to nothing.
"""
