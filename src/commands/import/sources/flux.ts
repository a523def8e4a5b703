import { FluxcdkError } from '../../../core/errors';
import { runProgram } from '../../../core/system/run';

const IMAGE_CONTROLLERS = 'image-reflector-controller,image-automation-controller';

/** The manifests of the Flux on PATH, with every controller that it has. It needs neither a cluster nor a network. */
export async function exportFlux(): Promise<Uint8Array> {
  const run = (extra: string) => runProgram('flux', ['install', '--export', `--components-extra=${extra}`]);
  let result = await run(`${IMAGE_CONTROLLERS},source-watcher`);
  // source-watcher came with Flux 2.7.
  if (result.status !== 0 && result.stderr.includes('source-watcher')) result = await run(IMAGE_CONTROLLERS);
  if (result.status !== 0) throw new FluxcdkError(`\`flux install --export\` failed: ${result.stderr.trim()}`);
  return result.stdout;
}
