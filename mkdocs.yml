site_name: rulecheck
site_description: Write a tabletop game's rules once, then play them, test them and prove things about them.

theme:
  name: material
  font: false
  features:
    - content.code.copy
    - navigation.footer

nav:
  - Overview: index.md
  - Tutorial: tutorial.md
  - The language: language.md
  - Commands: commands.md
  - Verdicts: verdicts.md
  - Proofs: proofs.md
  - Playtesting: playtesting.md
  - Python: python.md
  - Error codes: errors.md
  - The five games: games.md
  - Speed: speed.md
  - Architecture: architecture.md

validation:
  anchors: warn

markdown_extensions:
  - tables
  - toc:
      permalink: true
  - pymdownx.superfences
  - pymdownx.snippets:
      base_path: !relative $docs_dir
      check_paths: true
