"""Building instances that meet a statement's assumptions."""
