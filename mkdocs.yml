site_name: crowdeq
site_description: If I pay crowd workers this way, is it worth their while to try?
site_dir: build/manual
use_directory_urls: false  # so that the built pages can be opened from the disk
exclude_docs: site/
hooks: [docs/site/hooks.py]

theme:
  name: material
  font: false  # The site then asks no other server for anything.
  features: [content.code.copy, navigation.footer, navigation.sections]

markdown_extensions:
  - tables
  - toc: {permalink: true}
  - pymdownx.highlight
  - pymdownx.superfences

# `make docs` builds strictly, so each of these warnings fails it.
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - index.md
  - Tutorials:
      - tutorials/first-run.md
      - tutorials/a-real-job.md
  - How to use the simulator:
      - how-to/compare-mechanisms.md
      - how-to/sweep.md
      - how-to/find-every-equilibrium.md
      - how-to/watch-a-crowd.md
      - how-to/use-python.md
      - how-to/add-your-own-parts.md
  - How to run a real job:
      - how-to/read-an-export.md
      - how-to/pay-for-ratings.md
      - how-to/pay-week-after-week.md
      - how-to/correct-a-payment.md
      - how-to/plan-a-job.md
  - Explanation:
      - explanation/model.md
      - explanation/mechanism.md
      - explanation/contract.md
      - explanation/equilibrium.md
      - explanation/private-costs.md
      - explanation/dynamics.md
      - explanation/all-equilibria.md
      - explanation/claims.md
      - explanation/real-scores.md
      - explanation/answers.md
      - explanation/fit.md
      - explanation/plans.md
      - explanation/architecture.md
  - Findings:
      - findings/claims.md
      - findings/mechanisms.md
      - findings/adaptive-workers.md
      - findings/private-costs.md
      - findings/where-crowds-end.md
      - findings/language-models.md
      - findings/noisy-labels.md
      - findings/real-crowds.md
      - findings/answers.md
      - findings/plans.md
      - findings/speed.md
  - Reference:
      - reference/glossary.md
      - reference/commands.md
      - reference/python.md
      - reference/scenarios.md
      - reference/scenario-keys.md
      - reference/strategies.md
      - reference/mechanisms.md
      - reference/tables.md
      - reference/platforms.md
      - reference/result-folders.md
      - reference/simulator-files.md
      - reference/equilibria-files.md
      - reference/pay-files.md
      - reference/answer-files.md
      - reference/ledger.md
      - reference/design-files.md
      - reference/bibliography.md
