# Builds the addon for each platform, tries it there, and publishes the platform packages and cyte.
name: Release

on:
  push:
    tags: ['v*']

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - { host: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { host: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { host: macos-15-intel, target: x86_64-apple-darwin }
          - { host: macos-15, target: aarch64-apple-darwin }
          - { host: windows-2022, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.host }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: npm ci --ignore-scripts
      - run: npm run build
      - run: node --test __test__/api.test.mjs __test__/cases.test.mjs
      - uses: actions/upload-artifact@v4
        with:
          name: bindings-${{ matrix.target }}
          path: cyte.*.node
          if-no-files-found: error

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: read
      id-token: write
    env:
      NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: npm ci --ignore-scripts && npx tsc
      - uses: actions/download-artifact@v4
        with:
          path: artifacts
      - name: Put each addon in its platform's package, and none in cyte itself
        run: |
          npx --yes --package @napi-rs/cli@3 napi artifacts --npm-dir npm/platforms
          rm -f cyte.*.node
          npm pkg delete scripts.prepare
      - name: Publish
        run: |
          npm config set "$(npm config get registry | sed 's/^https://'):_authToken" "$NPM_TOKEN"
          npx --yes --package @napi-rs/cli@3 napi pre-publish --npm-dir npm/platforms --tag-style npm --no-gh-release
          npm publish --access public
