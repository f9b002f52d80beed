"""A fitted method: stages that need only a row and its key, and the file that saves them."""
