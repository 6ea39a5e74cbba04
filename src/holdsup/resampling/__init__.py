"""From items to joint draws: by rows or clusters within sites, or by halves."""
