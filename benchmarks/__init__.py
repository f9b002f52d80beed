"""Speed beside the peers, and scores beside the paper's."""
