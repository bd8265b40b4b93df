- id: shimdoc
  name: shimdoc
  description: Run the shell sessions in Markdown as tests, and check links
  entry: shimdoc
  language: rust
  # A change to any file can break a document, so all of them run.
  pass_filenames: false
  always_run: true
