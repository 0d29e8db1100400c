- id: sgdcheck
  name: sgdcheck
  description: Check the mathematics of a paper or of lecture notes.
  language: python
  entry: sgdcheck check --format concise
  # A section cannot be read without its main file, so the hook checks whole documents. The cache keeps that quick.
  args: [.]
  pass_filenames: false
  files: '(?i)\.(md|markdown|qmd|rmd|tex|sty|ipynb|sgdcheck)$|(^|/)claims_[^/]*\.py$|(^|/)derivations/.*\.py$'
