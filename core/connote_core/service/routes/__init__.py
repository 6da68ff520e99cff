"""The routes that the gateway and an inner service both offer."""
