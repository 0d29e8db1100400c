"""What each kind of declaration means."""
