"""Walk through a page, and report its formulas, prose, declarations and inputs as spans."""
