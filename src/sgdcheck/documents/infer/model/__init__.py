"""From the clues that hold at a display to the declarations under which it is read."""
