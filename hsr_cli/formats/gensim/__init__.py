"""What gensim saves and holds in memory."""
