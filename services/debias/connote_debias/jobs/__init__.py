"""Jobs: where they are kept, the queues that hand them out, and the worker that runs them."""
