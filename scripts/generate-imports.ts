// Regenerates imports/ from the pinned `flux` and `kube-apiserver`. Each argument, such as `2.9=crds/`, gives the CRDs
// of another minor of Flux.
import * as fs from 'node:fs';
import * as path from 'node:path';
import { startApiServer } from '../test/support/api-server';
import { generateImports } from './imports/generate';

const FOLDER = path.join(__dirname, '..', 'imports');

async function main(): Promise<void> {
  (require('../test/support/install-tools') as () => void)();
  const crds = Object.fromEntries(process.argv.slice(2).map((argument) => argument.split(/=(.*)/)));
  const server = await startApiServer();
  const files = await generateImports(server.kubeconfig, crds).finally(() => server.stop());

  fs.mkdirSync(path.join(FOLDER, 'schemas'), { recursive: true });
  for (const [name, text] of Object.entries(files)) fs.writeFileSync(path.join(FOLDER, name), text);
  for (const name of fs.readdirSync(FOLDER, { recursive: true, encoding: 'utf8' })) {
    const file = path.join(FOLDER, name);
    if (!Object.hasOwn(files, name.replaceAll(path.sep, '/')) && fs.statSync(file).isFile()) fs.rmSync(file);
  }
  console.log(`Wrote ${Object.keys(files).length} files to imports/.`);
}

main().catch((error: unknown) => {
  console.error(error);
  process.exitCode = 1;
});
