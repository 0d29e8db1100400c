"""What a report says, whether it is set as a page or as a notebook."""
