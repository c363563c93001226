# A workflow for your own project: two shards on GPU runners, one merged report, and a gate on
# regressions. It expects gpuharness to be installed on the runners, and a checked-in baseline:
#   gpuharness diff gpu-baseline.json build/gpuharness-results --update
name: GPU tests
on: [push, pull_request]

jobs:
  test:
    runs-on: [self-hosted, linux]
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2]
    steps:
      - uses: actions/checkout@v4
      - run: gpuharness doctor
      - run: cmake -B build -DCMAKE_BUILD_TYPE=Release && cmake --build build --parallel
      - run: ctest --test-dir build -j8 -I "${{ matrix.shard }},,2" --output-on-failure
        env:
          GPUHARNESS_PROFILE: "on"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: build/gpuharness-results

  report:
    needs: test
    if: ${{ !cancelled() }}
    runs-on: [self-hosted, linux] # It needs no GPU.
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: shards
      - run: >-
          gpuharness diff gpu-baseline.json shards
          --html report.html --junit junit.xml --markdown "$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: gpu-report
          path: |
            report.html
            junit.xml
