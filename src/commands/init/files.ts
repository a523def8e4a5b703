import { SETTINGS_FILE } from '../../repository/settings/settings';
import { emitDocument } from '../../core/yaml/emit';
import { formatJson } from '../../core/json';
import { workflow } from './workflow';

export const WORKFLOW_FILE = '.github/workflows/fluxcdk.yaml';

export interface ProjectOptions {
  /** It is made into a valid package name. */
  readonly name: string;
  /** What package.json says for `fluxcdk`: see `dependencyOnSelf`. */
  readonly fluxcdk: string;
  /** The sources for `fluxcdk.imports`. */
  readonly imports?: readonly string[];
  /** Whether the project has jest tests. The default is that it has none. */
  readonly tests?: boolean;
}

const TSCONFIG = {
  compilerOptions: {
    target: 'es2022',
    module: 'commonjs',
    strict: true,
    noImplicitOverride: true,
    esModuleInterop: true,
    isolatedModules: true,
    skipLibCheck: true,
    noEmit: true,
  },
  exclude: ['node_modules', 'dist'],
};

const ATTRIBUTES = `# The same bytes on every system, so that \`fluxcdk synth --check\` agrees.
*.yaml text=auto eol=lf
.fluxcdk.json text=auto eol=lf
fluxcdk.lock text=auto eol=lf
/imports/** linguist-generated
`;

/** All of a project but its code, which starts at `main.ts`, by path. */
export function projectFiles(options: ProjectOptions): Record<string, string> {
  const { imports = [], tests = false } = options;
  // The usual .gitignore for Node has `*.tgz`.
  const vendored = options.fluxcdk.startsWith('file:vendor/') ? '!/vendor/fluxcdk-*.tgz\n' : '';
  const settings = { language: 'typescript', app: 'npx tsx main.ts' };
  return {
    [SETTINGS_FILE]: emitDocument(imports.length > 0 ? { ...settings, fluxcdk: { imports: [...imports] } } : settings),
    'package.json': formatJson(packageOf(options)),
    'tsconfig.json': formatJson(TSCONFIG),
    '.gitignore': `node_modules/\n/dist/\n.fluxcdk-lock.*\n${vendored}`,
    '.gitattributes': ATTRIBUTES,
    [WORKFLOW_FILE]: workflow({ folder: '', tests }),
  };
}

function packageOf({ name, fluxcdk, tests }: ProjectOptions): object {
  return {
    name: packageName(name),
    private: true,
    scripts: { synth: 'fluxcdk synth', typecheck: 'tsc --noEmit', ...(tests && { test: 'jest' }) },
    dependencies: { cdk8s: '^2.68.0', constructs: '^10.3.0', fluxcdk },
    devDependencies: {
      ...(tests && { '@types/jest': '^30.0.0' }),
      '@types/node': '^20.0.0',
      ...(tests && { jest: '^30.0.0', 'ts-jest': '^29.4.0' }),
      tsx: '^4.20.0',
      typescript: '^5.9.0',
    },
    ...(tests && { jest: { preset: 'ts-jest' } }),
  };
}

function packageName(name: string): string {
  const plain = name.toLowerCase().replace(/[^a-z0-9]+/g, '-');
  const trimmed = plain.slice(0, 200).replace(/^-|-$/g, '');
  // A package cannot depend on one of its own name.
  return ['', 'fluxcdk', 'cdk8s', 'constructs'].includes(trimmed) ? 'clusters' : trimmed;
}
