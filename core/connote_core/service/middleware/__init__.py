"""The middleware that admits or refuses a request before its route runs."""
