import { spawn } from 'node:child_process';
import { once } from 'node:events';

export interface Registry {
  /** Such as `127.0.0.1:5000`. It speaks plain HTTP. */
  readonly host: string;
  stop(): Promise<void>;
}

/** Starts an empty OCI registry on loopback. */
export async function startRegistry(): Promise<Registry> {
  const child = spawn('crane', ['registry', 'serve', '--address=127.0.0.1:0'], { stdio: ['ignore', 'ignore', 'pipe'] });
  const closed = once(child, 'close');
  const port = await new Promise<string>((resolve, reject) => {
    let log = '';
    child.stderr.on('data', (chunk) => {
      const found = /serving on port (\d+)\s/.exec((log += chunk));
      if (found) resolve(found[1]!);
    });
    closed.then(() => reject(new Error(`The registry did not start: ${log}`)), reject);
  });
  return {
    host: `127.0.0.1:${port}`,
    async stop() {
      child.kill('SIGKILL');
      await closed;
    },
  };
}
