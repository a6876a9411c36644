name: test

on: [push, pull_request]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4

      - name: Install pgsandbox
        env:
          PACKAGE_URL: ${{ vars.PGSANDBOX_DEB_URL }}
        run: |
          curl --fail --silent --show-error --location --output "$RUNNER_TEMP/pgsandbox.deb" "$PACKAGE_URL"
          sudo apt-get update
          sudo apt-get install --yes "$RUNNER_TEMP/pgsandbox.deb"

      - name: Test
        run: |
          pgsandbox with-database --timeout-seconds 1200 --result-file reports/pgsandbox.json \
            --setup 'psql -v ON_ERROR_STOP=1 -f schema.sql' -- psql -f test.sql

      - name: Keep the result
        if: always()
        uses: actions/upload-artifact@v4
        with:
          name: pgsandbox-result
          path: reports/pgsandbox.json
