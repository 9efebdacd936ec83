# The manual. `rulecheck publish spec --manual mkdocs.yml --out DIR` builds it together with the games.
INHERIT: rulecheck/publish/theme.yml

site_name: rulecheck
site_description: Write a tabletop game's rules once, then play them, test them and prove things about them.

nav:
  - Overview: index.md
  - Tutorial: tutorial.md
  - The language: language.md
  - Boards: boards.md
  - Cards that do things: cards.md
  - Commands: commands.md
  - Verdicts: verdicts.md
  - Proofs: proofs.md
  - Playtesting: playtesting.md
  - Comparing versions: comparing.md
  - Publishing: publishing.md
  - Editors: editors.md
  - Automation: automation.md
  - Python: python.md
  - Error codes: errors.md
  - Limits: limits.md
  - The games: games.md
  - Speed: speed.md
  - Architecture: architecture.md
