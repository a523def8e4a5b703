import { spawn, type ChildProcess } from 'node:child_process';
import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import * as fs from 'node:fs';
import * as https from 'node:https';
import * as net from 'node:net';
import * as os from 'node:os';
import * as path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

export interface Reply {
  status: number;
  body: any;
}

export interface ApiServer {
  url: string;
  token: string;
  /** The path of a kubeconfig for this server alone, with the context `test`. */
  kubeconfig: string;
  /** A string body is sent as it is, anything else as JSON. */
  request(method: string, route: string, body?: unknown, contentType?: string): Promise<Reply>;
  stop(): Promise<void>;
}

export async function freePorts(count: number): Promise<number[]> {
  const servers = Array.from({ length: count }, () => net.createServer().listen(0, '127.0.0.1'));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server) => (server.address() as net.AddressInfo).port);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}

export function kubeconfigFor(server: string, token: string): string {
  return JSON.stringify({
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': 'test',
    clusters: [{ name: 'test', cluster: { server, 'insecure-skip-tls-verify': true } }],
    users: [{ name: 'test', user: { token } }],
    contexts: [{ name: 'test', context: { cluster: 'test', user: 'test' } }],
  });
}

/** Starts an empty etcd and kube-apiserver on loopback. */
export function startApiServer(flags: string[] = []): Promise<ApiServer> {
  // Another test may take a free port first, and on a busy machine the server gives up on its own start.
  return startOnce(flags).catch(() => startOnce(flags));
}

async function startOnce(flags: string[]): Promise<ApiServer> {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'fluxcdk-server-'));
  const file = (name: string) => path.join(folder, name);
  const [client, peer, secure] = await freePorts(3);
  const [etcd, url, token] = [`http://127.0.0.1:${client}`, `https://127.0.0.1:${secure}`, randomUUID()];

  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  fs.writeFileSync(file('key'), privateKey.export({ type: 'sec1', format: 'pem' }));
  fs.writeFileSync(file('tokens'), `${token},admin,admin,system:masters\n`);
  fs.writeFileSync(file('kubeconfig'), kubeconfigFor(url, token));

  const log = fs.openSync(file('log'), 'a');
  const start = (command: string, args: string[]) => spawn(command, args, { stdio: ['ignore', log, log] });
  const children: ChildProcess[] = [
    start('etcd', [
      `--data-dir=${file('etcd')}`,
      `--listen-client-urls=${etcd}`,
      `--advertise-client-urls=${etcd}`,
      `--listen-peer-urls=http://127.0.0.1:${peer}`,
    ]),
    start('kube-apiserver', [
      `--etcd-servers=${etcd}`,
      '--bind-address=127.0.0.1',
      '--advertise-address=127.0.0.1',
      '--endpoint-reconciler-type=none',
      `--secure-port=${secure}`,
      `--cert-dir=${file('certs')}`,
      `--token-auth-file=${file('tokens')}`,
      '--authorization-mode=RBAC',
      '--allow-privileged',
      `--service-account-key-file=${file('key')}`,
      `--service-account-signing-key-file=${file('key')}`,
      '--service-account-issuer=https://localhost',
      '--service-cluster-ip-range=10.96.0.0/16',
      '--disable-admission-plugins=ServiceAccount',
      ...flags,
    ]),
  ];
  fs.closeSync(log);
  await Promise.all(children.map((child) => once(child, 'spawn')));

  const agent = new https.Agent({ keepAlive: true, rejectUnauthorized: false });
  const request: ApiServer['request'] = (method, route, body, contentType = 'application/json') =>
    new Promise((resolve, reject) => {
      const headers = { authorization: `Bearer ${token}`, 'content-type': contentType };
      const sent = https.request(url + route, { method, agent, headers }, (response) => {
        let text = '';
        response.setEncoding('utf8').on('data', (chunk) => (text += chunk));
        response.on('end', () => {
          const isJson = response.headers['content-type']?.includes('json');
          resolve({ status: response.statusCode ?? 0, body: isJson ? JSON.parse(text) : text });
        });
      });
      sent.on('error', reject).end(typeof body === 'string' || body === undefined ? body : JSON.stringify(body));
    });

  const running = () => children.filter((child) => child.exitCode === null && child.signalCode === null);
  const stop = async () => {
    agent.destroy();
    await Promise.all(running().map((child) => (child.kill('SIGKILL'), once(child, 'exit'))));
    fs.rmSync(folder, { recursive: true, force: true });
  };

  const serves = async (route: string) => (await request('GET', route).catch(() => undefined))?.status === 200;
  const deadline = Date.now() + 180_000;
  while (!((await serves('/readyz')) && (await serves('/api/v1/namespaces/default')))) {
    if (running().length < children.length || Date.now() > deadline) {
      const tail = fs.readFileSync(file('log'), 'utf8').slice(-3000);
      await stop();
      throw new Error(`The API server did not start:\n${tail}`);
    }
    await sleep(200);
  }
  return { url, token, kubeconfig: file('kubeconfig'), request, stop };
}
