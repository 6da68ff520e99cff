"""The gateway's clients of the other services. A debias worker uses them too."""
