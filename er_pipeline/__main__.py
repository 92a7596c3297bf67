"""`python -m er_pipeline` is `er`."""

from er_pipeline.cli.main import main

main()
