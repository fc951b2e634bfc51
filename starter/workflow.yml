# Scores mine.md on each pull request. If baseline/ holds the summary.json and results.csv of an
# earlier run, the job fails when the warrior is shown to be worse than it was there.
name: RobotWars
on: [pull_request, push, workflow_dispatch]
permissions:
  contents: read

jobs:
  evaluate:
    # Pull requests can read only their own cache and the default branch's, so it runs there too.
    if: ${{ github.event_name != 'push' || github.ref_name == github.event.repository.default_branch }}
    runs-on: ubuntu-latest
    env:
      OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
      RWARS_MODEL: openai/gpt-4o-mini
      # Set this repository variable to what you gave pip, such as a git URL or a wheel.
      PACKAGE: ${{ vars.ROBOTWARS_PACKAGE }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install "${PACKAGE:?set the repository variable ROBOTWARS_PACKAGE}"
      - uses: actions/cache/restore@v4 # An unchanged warrior's matches are not paid for again.
        id: matches
        with:
          path: .matches
          key: matches-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: matches-
      - name: Evaluate
        run: |
          if [ -d baseline ]; then set -- --baseline baseline; fi
          rwars-agents eval mine -w mine.md --cache .matches --max-cost 2 --out runs/ci "$@"
      # Even after a failure or a stop at the cap, so that running the job again goes on from there.
      - uses: actions/cache/save@v4
        if: ${{ always() && steps.matches.outputs.cache-primary-key != '' }}
        with:
          path: .matches
          key: ${{ steps.matches.outputs.cache-primary-key }}
      - name: Summarise
        if: ${{ !cancelled() && hashFiles('runs/ci/evaluation.jsonl') != '' }}
        run: rwars-agents export runs/ci --as markdown >> "$GITHUB_STEP_SUMMARY"
