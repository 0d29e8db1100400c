"""Notebooks, the HTML report and the lessons, all made from the results of a run."""
