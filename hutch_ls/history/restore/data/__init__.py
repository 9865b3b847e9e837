"""Plans for what is not code: ignored data, which stays unless asked for, and databases, which go whole."""
