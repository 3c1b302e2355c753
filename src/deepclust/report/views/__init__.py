"""What the pages are told of a result. The report embeds these views, and the explorer serves them."""
