import { Deadline, parseTimeout } from '../../../src/kubernetes/client/deadline';
import { failureOf, failuresOf, warningLines } from '../../../src/kubernetes/client/failure';
import { Kubectl } from '../../../src/kubernetes/client/kubectl';
import { redact } from '../../../src/commands/apply/redact';
import { manifestOf } from '../../../src/core/manifest';
import { NO_ORIGIN } from '../../../src/core/origin';

test.each([
  ['transient', 'Error from server (TooManyRequests): the server has received too many requests'],
  ['transient', 'Error from server (ServiceUnavailable): the server is currently unable to handle the request'],
  [
    'transient',
    'Error from server (InternalError): Internal error occurred: failed calling webhook "a": x509: unknown',
  ],
  ['transient', 'Error from server: conversion webhook for a.io/v1, Kind=A failed: connection refused'],
  ['transient', 'Error from server: etcdserver: leader changed'],
  ['transient', 'Error from server (NotFound): the server could not find the requested resource'],
  ['transient', 'error: resource mapping not found for name: "a" namespace: "" from "STDIN": no matches for kind "A"'],
  ['transient', 'error: Patch "https://127.0.0.1:1/api": read tcp: connection reset by peer'],
  ['transient', 'Unable to connect to the server: EOF'],
  ['transient', 'Unable to connect to the server: net/http: TLS handshake timeout'],
  ['unreachable', 'The connection to the server 127.0.0.1:1 was refused - did you specify the right host or port?'],
  ['unreachable', 'Unable to connect to the server: dial tcp: lookup a.invalid: no such host'],
  ['doubtful', 'Error from server: a gateway in between is unwell'],
  ['doubtful', 'Error from server (Forbidden): pods "a" is forbidden: error looking up service account a/default'],
  ['permanent', 'Error from server (Forbidden): configmaps "a" is forbidden: User "b" cannot patch'],
  ['permanent', 'Error from server (NotFound): namespaces "a" not found'],
  ['permanent', 'Error from server (Invalid): ConfigMap "a" is invalid: Invalid value: "connection reset"'],
  ['permanent', 'The ConfigMap "a" is invalid: Invalid value: "EOF"'],
  ['permanent', 'Error from server: admission webhook "a" denied the request: i/o timeout is too long'],
  [
    'permanent',
    'Error from server: failed to create typed patch object (a/b; /v1, Kind=ConfigMap): .EOF: not declared',
  ],
  ['permanent', 'Error from server: etcdserver: request is too large'],
  ['permanent', 'error: Apply failed with 1 conflict: conflict with "EOF": .data.a'],
  ['permanent', 'error: You must be logged in to the server (Unauthorized)'],
  ['permanent', 'Unable to connect to the server: tls: failed to verify certificate: x509: unknown authority'],
  ['permanent', 'Unable to connect to the server: getting credentials: exec: executable aws not found'],
  ['permanent', ''],
])('%s: %s', (nature, stderr) => {
  expect(failureOf(`${stderr}\n`).nature).toBe(nature);
});

test("a failure leaves out kubectl's logs, its warnings and what a login plugin printed", () => {
  const stderr =
    'E0101 10:00:00.000001   7 memcache.go:287] EOF\r\nLogged in.\r\nWarning: v1 is old\r\nError from server (Gone): expired\r\n';
  expect(failureOf(stderr)).toEqual({ message: 'expired', reason: 'Gone', nature: 'permanent' });
  expect(warningLines(stderr)).toEqual(['v1 is old']);
});

test('the errors of one run go to their objects only when it is clear which is whose', () => {
  const [first, second] = ['Error from server (Gone): one\n', 'Error from server (Gone): two\n'];
  const messages = (stderr: string, objects: number) => failuresOf(stderr, objects)?.map(({ message }) => message);
  expect(messages(first + second, 2)).toEqual(['one', 'two']);
  expect(messages(first, 2)).toBeUndefined();
  expect(messages(`resource mapping not found for name: "b"\n${first}`, 2)).toBeUndefined();
  expect(messages('Error from server (Timeout): slow\n', 2)).toEqual(['slow', 'slow']);
});

test('a doubtful failure is retried for half of a short time-out, a transient one to its end', () => {
  const deadline = new Deadline('20s');
  const kubectl = new Kubectl({ name: 'a', server: 'b', namespace: 'c' }, deadline, []);
  const retried = (age: number) =>
    (['transient', 'unreachable', 'doubtful', 'permanent'] as const).filter((nature) =>
      kubectl.shouldRetry({ nature, message: '' }, Date.now() - age),
    );
  expect(retried(0)).toEqual(['transient', 'unreachable', 'doubtful']);
  expect(retried(10_001)).toEqual(['transient']);
  deadline.close();
});

test('a time-out is a Go duration, or seconds, and 0 is none', () => {
  expect(['1h30m', '90', '0', '0s', '9999h'].map(parseTimeout)).toEqual([
    5_400_000,
    90_000,
    Infinity,
    Infinity,
    Infinity,
  ]);
  expect(() => parseTimeout('2d')).toThrow('such as 48h');
  expect(() => parseTimeout('-1s')).toThrow('is not a duration');
});

describe('redact', () => {
  const data = { token: Buffer.from('correct-horse').toString('base64') };
  const stringData = { key: 'line "one"\nline two', short: 'x' };
  const of = (kind: string) => [manifestOf({ apiVersion: 'v1', kind, data, stringData }, NO_ORIGIN)];

  test.each([
    [`denied: ${data.token} is correct-horse`, 'denied: *** is ***'],
    [`Invalid value: ${JSON.stringify(stringData.key)}`, 'Invalid value: "***"'],
    ['near line two', 'near ***'],
    [Buffer.from(stringData.key).toString('base64'), '***'],
    ['expected more than "x"', 'expected more than "***"'],
    ['expected string, got &value.valueUnstructured{Value:1e+06}', 'expected string, got ***'],
    ["invalid character 'c' looking for a value", 'invalid character *** looking for a value'],
  ])('%s', (message, expected) => {
    expect(redact(message, of('Secret'))).toBe(expected);
    expect(redact(message, of('ConfigMap'))).toBe(message);
  });
});
