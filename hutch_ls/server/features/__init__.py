"""What the server offers, a module for each kind of request."""
