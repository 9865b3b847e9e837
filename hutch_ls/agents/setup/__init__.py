"""Put Hutch into the settings of agents and of Neovim, take it out again, and check on it."""
