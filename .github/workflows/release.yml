# Publishes the image, the chart and the package when a tag such as v1.2.3 is pushed. See "Releasing" in CONTRIBUTING.md.
name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions:
  contents: read

concurrency: release

jobs:
  check:
    uses: ./.github/workflows/ci.yml

  version:
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      # A test keeps the chart's versions equal to this one.
      - name: Check that the tag is the package's version
        run: |
          version=$(node --print 'require("./package.json").version')
          if [ "$GITHUB_REF_NAME" != "v$version" ]; then
            echo "The tag is $GITHUB_REF_NAME, but package.json has the version $version." >&2
            exit 1
          fi

  image-and-chart:
    needs: [check, version]
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    environment: release
    permissions:
      contents: read
      packages: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      # A registry takes only lower-case names.
      - name: Choose the names
        run: |
          {
            echo "VERSION=${GITHUB_REF_NAME#v}"
            echo "IMAGE=ghcr.io/${GITHUB_REPOSITORY,,}"
            echo "CHARTS=oci://ghcr.io/${GITHUB_REPOSITORY_OWNER,,}/charts"
          } >>"$GITHUB_ENV"
      - name: Build the image and the chart
        run: |
          docker build --tag "$IMAGE:$VERSION" --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" .
          test "$(docker run --rm --read-only "$IMAGE:$VERSION" --version)" = "$VERSION"
          scripts/package-chart "$IMAGE" "$RUNNER_TEMP"
      - name: Publish the image, and then the chart that refers to it
        env:
          TOKEN: ${{ github.token }}
        run: |
          printenv TOKEN | docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin
          printenv TOKEN | helm registry login ghcr.io --username "$GITHUB_ACTOR" --password-stdin
          docker push "$IMAGE:$VERSION"
          helm push "$RUNNER_TEMP/cloudreap-$VERSION.tgz" "$CHARTS"

  # This is last, because npm never accepts a version again, whereas the job above can be repeated.
  package:
    needs: image-and-chart
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    environment: release
    permissions:
      contents: read
      id-token: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          registry-url: https://registry.npmjs.org
      - run: npm ci --engine-strict --ignore-scripts --no-audit --no-fund
      # npm checks a package's provenance against this field.
      - run: npm pkg set repository.type=git "repository.url=git+$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git"
      - run: npm run build
      - run: npm publish --ignore-scripts --provenance --access public
        env:
          NODE_AUTH_TOKEN: ${{ secrets.NPM_TOKEN }}
