name: Build

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  MAVEN_ARGS: -B --no-transfer-progress
  # Builds what the integration tests need, without its unit tests. Tests that are named run even if they are slow.
  ONLY_INTEGRATION_TESTS: >-
    -pl tests/replicas -am -Dtest=None -Dsurefire.failIfNoSpecifiedTests=false
    -Dfailsafe.failIfNoSpecifiedTests=false
  # These need a kubelet, the audit log, a restart of the API server, or other programs of cluster/install.
  NEED_OUR_CLUSTER: >-
    **/cluster/*IT,AlertRulesIT,PlatformValuesIT,BusyApplicationIT,FailoverIT,FlowSchemaIT,NetworkFaultIT,OutsideApplicationIT,SharedLeaseIT,SoakIT

jobs:
  unit:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with: {distribution: temurin, java-version: "17", cache: maven}
      - uses: mamba-org/setup-micromamba@v2
        with: {init-shell: none}
      - run: git grep -l '^#!/usr/bin/env bash' | xargs shellcheck
      - run: cluster/install-postgres && echo "$PWD/.tools/bin" >> "$GITHUB_PATH"
      - run: sudo apt-get update && sudo apt-get install -y --no-install-recommends rabbitmq-server
      - run: mvn verify -Dthorough -DskipITs

  # With no etcd on the PATH, the tests start k3s through Testcontainers.
  process:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with: {fetch-depth: 0} # The compatibility tests build the released commits.
      - uses: actions/setup-java@v4
        with: {distribution: temurin, java-version: "17", cache: maven}
      - uses: azure/setup-helm@v4
      - run: mvn verify ${{ env.ONLY_INTEGRATION_TESTS }} "-Dit.test=*IT,!${NEED_OUR_CLUSTER//,/,!}"
      - if: failure()
        uses: actions/upload-artifact@v4
        with: {name: process-logs, path: tests/replicas/target/failsafe-reports}

  # The project's own nodes and control plane, which need root.
  cluster:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with: {fetch-depth: 0}
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: |
            25
            17
          cache: maven
      - uses: mamba-org/setup-micromamba@v2
        with: {init-shell: none}
      - run: sudo --preserve-env env "PATH=$PATH" cluster/install
      - run: >-
          sudo --preserve-env env "PATH=$PWD/.tools/bin:$PATH" "JAVA_25_HOME=$JAVA_HOME_25_X64"
          mvn verify ${{ env.ONLY_INTEGRATION_TESTS }} "-Dit.test=$NEED_OUR_CLUSTER"
      - if: failure()
        uses: actions/upload-artifact@v4
        with: {name: cluster-logs, path: tests/replicas/target/failsafe-reports}
