// Package managers' settings hold the registries' tokens, so `setup` is shown only those of the ones in use.

interface PackageManager {
  /** The name of one of its programs or manifests. */
  signs: RegExp;
  /** Written as the other places are. */
  settings: string;
}

const NETRC = '~/.netrc $NETRC';

export const PACKAGE_MANAGERS = {
  npm: {
    signs: /^(npm|npx|pnpm|yarn|bun|bunx|deno|corepack|package\.json|deno\.jsonc?)$/,
    settings: `~/.npmrc $NPM_CONFIG_USERCONFIG $npm_config_userconfig ~/.yarnrc ~/.yarnrc.yml ~/.bunfig.toml
      ~/.config/pnpm`,
  },
  python: {
    signs:
      /^(pip[\dx.]*|uvx?|poetry|pipenv|pdm|hatch|[nt]ox|pre-commit|pyproject\.toml|setup\.py|Pipfile|requirements.*\.(txt|in))$/,
    settings: `~/.config/pip ~/.pip $PIP_CONFIG_FILE ~/.config/uv/uv.toml ~/.config/pypoetry/auth.toml ${NETRC}`,
  },
  conda: {
    signs: /^(conda|(micro)?mamba|pixi|environment\.ya?ml|pixi\.toml)$/,
    settings: `~/.condarc ~/.config/pip ~/.pip $PIP_CONFIG_FILE ${NETRC}`,
  },
  cargo: {
    signs: /^(cargo|Cargo\.toml)$/,
    settings: '~/.cargo/credentials ~/.cargo/credentials.toml $CARGO_HOME/credentials.toml',
  },
  jvm: {
    signs: /^(mvnw?|gradlew?|sbt|lein|clojure|pom\.xml|.*\.gradle(\.kts)?|build\.sbt|project\.clj|deps\.edn)$/,
    settings: '~/.m2 ~/.gradle/gradle.properties $GRADLE_USER_HOME/gradle.properties',
  },
  bundler: { signs: /^(bundler?|Gemfile|gems\.rb)$/, settings: '~/.bundle/config' },
  composer: { signs: /^composer(\.json|\.phar)?$/, settings: '~/.config/composer/auth.json ~/.composer/auth.json' },
  nuget: { signs: /^(dotnet|nuget|.*\.(cs|fs|vb)proj)$/, settings: '~/.nuget/NuGet' },
  /** Go, Bazel, Swift, CocoaPods, curl and wget keep their logins in no file of their own. */
  netrc: {
    signs:
      /^(go|bazel(isk)?|swift|pod|--netrc(-optional)?|wget|go\.mod|MODULE\.bazel|WORKSPACE(\.bazel)?|Package\.swift|Podfile)$/,
    settings: NETRC,
  },
} satisfies Record<string, PackageManager>;

export type PackageManagerName = keyof typeof PACKAGE_MANAGERS;

export const ALL_PACKAGE_MANAGERS = Object.keys(PACKAGE_MANAGERS) as PackageManagerName[];

/** Those that a shell line names, or whose manifest is among the names of a repository's files. */
export function packageManagersOf(line: string, fileNames: string[]): PackageManagerName[] {
  const names = [...new Set([...(line.match(/[\w.-]+/g) ?? []), ...fileNames])];
  return ALL_PACKAGE_MANAGERS.filter((manager) => names.some((name) => PACKAGE_MANAGERS[manager].signs.test(name)));
}
