- id: rulecheck-fmt
  name: rulecheck fmt
  description: Fails if a rule file is not laid out in the standard way.
  entry: rulecheck fmt
  args: [--check]
  language: python
  files: (?i)\.rules$

# A commit may change only a used part or a sheet, or delete one, and none of those can be checked alone.
# So this hook checks whole games every time. The cache answers for those that have not changed.
- id: rulecheck-check
  name: rulecheck check
  description: Runs the examples and checks of every game in the repository.
  entry: rulecheck check
  args: [.]
  language: python
  pass_filenames: false
  always_run: true
