import { checksOf, type Ecosystem } from './ecosystem.js';
import { node } from './node.js';
import { python } from './python.js';

const rust: Ecosystem = {
  manifest: /^Cargo\.toml$/,
  tools: /\bcargo\b/,
  steps(folder, ci) {
    const scope = /^\s*\[workspace[\].]/m.test(folder.text('Cargo.toml')) ? ' --workspace' : '';
    const formats = /\bcargo fmt\b/.test(ci);
    return {
      setup: [folder.has('Cargo.lock') ? 'cargo fetch --locked' : 'cargo fetch'],
      format: formats ? ['cargo fmt --all'] : [],
      checks: checksOf({ lint: /^cargo clippy\b.*/m.exec(ci)?.[0], test: `cargo test${scope}` }),
    };
  },
  covers: (_, inner) => !inner.has('Cargo.lock'),
};

const go: Ecosystem = {
  manifest: /^go\.mod$/,
  tools: /\b(go|gotestsum|golangci-lint)\b|\$[({]GO[)}]/,
  steps: (_, ci) => ({
    setup: ['go mod download'],
    checks: checksOf({ lint: /\bgo vet\b/.test(ci) && 'go vet ./...', test: 'go test ./...' }),
  }),
  // `./...` stops at another module.
  covers: () => false,
};

const gradle: Ecosystem = {
  manifest: /^(settings|build)\.gradle(\.kts)?$/,
  tools: /\bgradlew?\b/,
  steps(folder) {
    const program = `${folder.has('gradlew') ? './gradlew' : 'gradle'} --no-daemon`;
    // Gradle has no command that only fetches. Listing checksums does fetch everything, and compiles nothing.
    const fetch = `${program} --write-verification-metadata sha256 --dry-run test`;
    return {
      setup: [fetch, 'rm -f gradle/verification-metadata.dryrun.xml'],
      checks: checksOf({ test: `${program} --offline test` }),
    };
  },
};

const maven: Ecosystem = {
  manifest: /^pom\.xml$/,
  tools: /\bmvnw?\b/,
  steps(folder) {
    const program = `${folder.has('mvnw') ? './mvnw' : 'mvn'} --batch-mode`;
    // `dependency:go-offline` misses the test runner, which Maven fetches only once it looks for tests to run.
    return {
      setup: [`${program} --fail-never test -Dgroups=none`],
      checks: checksOf({ test: `${program} --offline test` }),
    };
  },
};

const ruby: Ecosystem = {
  manifest: /^Gemfile$/,
  tools: /\b(bundle|rake|rspec|rails)\b/,
  steps(folder) {
    const hasTests = folder.has('Rakefile') && folder.matching(/^test\/.*\.rb$/).length > 0;
    return {
      setup: ['bundle config set --local path vendor/bundle', 'bundle install'],
      checks: checksOf({
        lint: folder.has('.rubocop.yml') && 'bundle exec rubocop',
        test: folder.matching(/_spec\.rb$/).length > 0 ? 'bundle exec rspec' : hasTests && 'bundle exec rake test',
      }),
    };
  },
};

const php: Ecosystem = {
  manifest: /^composer\.json$/,
  tools: /\b(composer|phpunit|php)\b/,
  steps(folder) {
    const { scripts } = folder.parsed<{ scripts: { test?: unknown } }>('composer.json', JSON.parse);
    const phpunit = folder.has('phpunit.xml', 'phpunit.xml.dist') && 'vendor/bin/phpunit';
    return {
      setup: ['composer install --no-interaction'],
      checks: checksOf({ test: scripts?.test ? 'composer test' : phpunit }),
    };
  },
};

const dotnet: Ecosystem = {
  manifest: /\.slnx?$/,
  tools: /\bdotnet\b/,
  steps: () => ({ setup: ['dotnet restore'], checks: checksOf({ test: 'dotnet test --no-restore' }) }),
};

const elixir: Ecosystem = {
  manifest: /^mix\.exs$/,
  tools: /\bmix\b/,
  steps: () => ({ setup: ['mix deps.get'], checks: checksOf({ test: 'mix test' }) }),
};

export const ECOSYSTEMS = [node, python, rust, go, gradle, maven, ruby, php, dotnet, elixir];
