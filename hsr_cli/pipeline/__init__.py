"""Survey, fit and stream: the only code that knows about threads and passes."""
