"""A notebook for each note or checked file."""
