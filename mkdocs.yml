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
  - How to:
      - how-to/index.md
      - how-to/effects.md
      - how-to/triggers.md
      - how-to/responses.md
      - how-to/bonuses.md
      - how-to/nesting.md
      - how-to/lasting-effects.md
      - how-to/copies.md
      - how-to/teams.md
      - how-to/hidden-roles.md
      - how-to/others-hands.md
      - how-to/costs.md
      - how-to/piles.md
      - how-to/worker-placement.md
  - Commands: commands.md
  - Verdicts: verdicts.md
  - Proofs: proofs.md
  - Playtesting: playtesting.md
  - Solving: solving.md
  - Comparing versions: comparing.md
  - Publishing: publishing.md
  - Printing: printing.md
  - Editors: editors.md
  - Automation: automation.md
  - Python: python.md
  - Error codes: errors.md
  - Limits: limits.md
  - The games: games.md
  - Speed: speed.md
  - Architecture: architecture.md
