import * as fs from 'node:fs';
import * as path from 'node:path';
import type { JsonObject } from '../../../core/json';
import { bundledKinds } from '../../../kubernetes/bundled';
import { runProgram } from '../../../core/system/run';
import { writeFiles } from '../../../core/system/write';
import { readManifests } from '../../../core/yaml/manifests';
import { kindsIn, type FoundKinds } from '../sources/crds';
import type { ChartFiles } from '../../../repository/charts/archive';
import { causeOf } from '../../../repository/charts/helm';

/** The CRDs that a chart installs with some values, or helm's reason for refusing those values. */
export type Renderer = (values: JsonObject) => Promise<FoundKinds | string>;

/** Runs `helm template` on a copy of the files in `folder`. */
export function rendererFor(files: ChartFiles, folder: string): Renderer {
  const chart = path.join(folder, 'chart');
  // Helm would download whatever a schema refers to.
  const withoutSchemas = [...files].filter(([name]) => path.posix.basename(name) !== 'values.schema.json');
  writeFiles(chart, withoutSchemas);
  const kubernetes = /[\d.]+/.exec(bundledKinds().find(({ builtIn }) => builtIn)?.bundled ?? '')?.[0];
  const parsed = new Map<string, FoundKinds>();
  let count = 0;

  return async (values) => {
    const file = path.join(folder, `values-${count++}.json`);
    fs.writeFileSync(file, JSON.stringify(values));
    const flags = ['--include-crds', '--skip-tests', `--kube-version=${kubernetes}.0`];
    const result = await runProgram('helm', ['template', 'release', chart, `--values=${file}`, ...flags]);
    if (result.status !== 0) return causeOf(result);

    // Most documents are the same from run to run, and CRDs are large.
    const documents = result.stdout.toString().split(/^---\s*$/m);
    const found = documents
      .filter((text) => text.includes('CustomResourceDefinition'))
      .map((text) => {
        const source = /^# Source: (.*)$/m.exec(text)?.[1] ?? '<helm template>';
        const kinds = parsed.get(text) ?? kindsIn(readManifests(text, source));
        parsed.set(text, kinds);
        return kinds;
      });
    // Lines of helm's output are not those of the template.
    const findings = found.flatMap((part) => part.findings.map(({ line: _line, ...finding }) => finding));
    return { kinds: found.flatMap(({ kinds }) => kinds), findings };
  };
}
