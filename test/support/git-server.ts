import { spawn } from 'node:child_process';
import { once } from 'node:events';
import * as http from 'node:http';
import type { AddressInfo } from 'node:net';
import * as path from 'node:path';

export interface GitServer {
  url: string;
  stop(): void;
}

/** Serves each repository in `root` for fetching, on loopback. https://git-scm.com/docs/http-protocol */
export async function startGitServer(root: string): Promise<GitServer> {
  const server = http.createServer((request, response) => {
    const repository = path.join(root, new URL(request.url!, 'http://127.0.0.1').pathname.split('/')[1]!);
    const asksForRefs = request.method === 'GET';
    response.setHeader('content-type', `application/x-git-upload-pack-${asksForRefs ? 'advertisement' : 'result'}`);
    if (asksForRefs) response.write('001e# service=git-upload-pack\n0000');
    const git = spawn('git', [
      'upload-pack',
      '--stateless-rpc',
      ...(asksForRefs ? ['--advertise-refs'] : []),
      repository,
    ]);
    request.pipe(git.stdin).on('error', () => response.destroy());
    git.stdout.pipe(response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    stop: () => server.close().closeAllConnections(),
  };
}
