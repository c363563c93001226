# A pull-request gate for your own project. It expects gpuharness to be installed on the runners,
# and a checked-in baseline:
#   GPUHARNESS_DETAIL=lines ctest --test-dir build
#   gpuharness diff gpu-baseline.json build/gpuharness-results --update
# Each ctest step annotates its own failures. Pull requests run their code on your GPU runners, so
# require approval for those from forks.
name: GPU tests
on: pull_request

permissions:
  contents: read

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
      - run: >-
          cmake -B build -DCMAKE_BUILD_TYPE=Release -DCMAKE_CUDA_FLAGS=-lineinfo &&
          cmake --build build --parallel
      - name: Test, and count the work of each line
        run: ctest --test-dir build -j8 -I "${{ matrix.shard }},,2" --output-on-failure
        env:
          GPUHARNESS_DETAIL: lines
          GPUHARNESS_DIR: ${{ github.workspace }}/results/counted
      - name: Test again, shaken
        run: ctest --test-dir build -j8 -I "${{ matrix.shard }},,2" --output-on-failure
        env:
          GPUHARNESS_SHAKE: all
          GPUHARNESS_PROFILE: failures
          GPUHARNESS_DIR: ${{ github.workspace }}/results/shaken
      # Coverage reads the test programs, so it is made where they are. `lcov -a` merges the shards.
      - run: gpuharness coverage results/counted --lcov results/coverage.info
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: results

  report:
    needs: test
    if: ${{ !cancelled() }}
    runs-on: [self-hosted, linux] # It needs no GPU.
    permissions:
      contents: read
      security-events: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: shards
      - run: gpuharness report shards --html report.html --junit junit.xml --sarif gpu.sarif
      - uses: github/codeql-action/upload-sarif@v3
        with:
          sarif_file: gpu.sarif
      - name: Fail on a regression
        run: |
          mkdir counted
          for shard in shards/*; do cp -r "$shard/counted" "counted/${shard##*/}"; done
          gpuharness diff gpu-baseline.json counted --markdown "$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: gpu-report
          path: |
            report.html
            junit.xml
