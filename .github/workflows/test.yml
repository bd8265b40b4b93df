name: test
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
      - run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      # The tests also run as another user, who must be able to search PATH.
      - run: chmod o+x "$HOME"
      - run: sudo env "PATH=$PATH" "RUSTUP_HOME=$HOME/.rustup" .ci/run

  macos:
    runs-on: macos-15
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: brew install bats-core fish shellcheck
      # Without CI, a test that needs what macOS lacks says that it skips.
      - run: env -u CI cargo test --locked --no-fail-fast

  oldest-rust:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: rustup default "$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)"
      - run: cargo build --locked --all-targets
      - run: .ci/main-job target/debug/shimdoc

  # What a release is made with: the static build, its archive, and the action.
  release:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-musl }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 20
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: sudo apt-get update && sudo apt-get install -y musl-tools
      - run: rustup target add "$TARGET" && pipx install 'maturin>=1.9,<2'
      - run: packaging/build "$TARGET" "$RUNNER_TEMP/releases/download/vtest" dev
      - uses: ./
        with:
          releases: file://${{ runner.temp }}/releases
          version: test
          args: --sandbox --isolate net --workdir temp examples/deploy.md
