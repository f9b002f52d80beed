"""What hsr knows about words: stop words, languages, frequencies, and how keys spell them."""
