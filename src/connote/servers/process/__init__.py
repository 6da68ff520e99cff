"""The process around any server's app: uvicorn, the limits on its connections, and its log."""
