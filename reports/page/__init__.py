"""The whole run as one HTML page."""
