- id: shimdoc
  name: shimdoc
  description: Run the shell sessions in Markdown as tests, and check links
  entry: shimdoc
  language: rust
  # A change to any file can break a document, so all of them run.
  pass_filenames: false
  always_run: true
  # Without this it would also run for the commit's message, after a checkout, and at every other installed stage.
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: 3.2.0
