"""From texts to tokens to rows of a table, for scores and methods alike."""
