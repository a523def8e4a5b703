import { hideCredentials } from '../../../src/core/credentials';
import { FluxcdkError } from '../../../src/core/errors';

test.each([
  ['"git+https://bot:hunter2@example.com/a.git"', '"git+https://***@example.com/a.git"'],
  ['https://ghp_abc123@example.com/a', 'https://***@example.com/a'],
  ['https://bot:a/b@c#d@example.com/a', 'https://***@example.com/a'],
  ['redis://:hunter2@cache:6379', 'redis://***@cache:6379'],
  ['bot:hunter2@example.com/a.git', '***@example.com/a.git'],
  ['app:hunter2@tcp(db:3306)/shop', '***@tcp(db:3306)/shop'],
  ['https://example.com/a?ref=v1&private_token=abc', 'https://example.com/a?ref=v1&private_token=***'],
])('%s loses its credentials', (text, shown) => {
  expect(hideCredentials(text)).toBe(shown);
  expect(new FluxcdkError(text).message).toBe(shown);
});

test.each([
  'ssh://git@example.com:22/a.git',
  'git@example.com:acme/a.git',
  'oci://registry.example.com:5000/app:1.0@sha256:0123',
  'nginx:1.27@sha256:0123',
  'serviceAccount:ci@acme.iam.example.com',
  'https://example.com/@scope/name',
  'https://bot:${TOKEN}@example.com/a?token=${TOKEN}',
])('%s has none', (text) => {
  expect(hideCredentials(text)).toBe(text);
});
