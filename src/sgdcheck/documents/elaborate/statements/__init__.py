"""What a whole display states: its links, side conditions and definitions."""
