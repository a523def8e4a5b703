import { createHash } from 'node:crypto';
import type { ReleaseModel } from '../../src/core/fleet';

/** A chart as the model has it. Without a `Chart.yaml` it is `app` 1.0.0. */
export function chartOf(files: Record<string, string>, name = 'app', version = '1.0.0'): ReleaseModel['chart'] {
  const all = Object.entries({ 'Chart.yaml': `{apiVersion: v2, name: ${name}, version: ${version}}`, ...files });
  const digest = createHash('sha256').update(JSON.stringify(all)).digest('hex');
  const contents = new Map(all.map(([file, text]) => [file, Buffer.from(text)]));
  return { name, version, digest, isLocked: false, files: () => contents };
}
