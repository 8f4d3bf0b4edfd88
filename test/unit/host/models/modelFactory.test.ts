import { expect, onTestFinished, test, vi } from 'vitest';
import { ModelFactory } from '../../../../src/host/models/modelFactory';
import { createEmptyProfile } from '../../../../src/host/settings/profiles';
import { startTestServer } from '../../../support/modelClient';

vi.mock('vscode', () => ({ env: {} }));
vi.mock('../../../../src/host/settings/options', () => ({ getTimeouts: () => ({ connectMs: 30_000 }) }));

test('the destination label is the upstream host of a cloud alias, and otherwise the server', async () => {
  const routes = { '/api/show': {} };
  const server = await startTestServer(undefined, routes);
  const modelFactory = new ModelFactory({ get: (_, fallback) => fallback }, { resolveKey: async () => undefined });
  onTestFinished(() => modelFactory.close());
  const profile = { ...createEmptyProfile(''), baseUrl: server.origin, model: 'alias' };
  const fetchLabel = () => modelFactory.fetchDestinationLabel(profile, new AbortController().signal);
  expect(await fetchLabel()).toBe(new URL(server.origin).host);
  routes['/api/show'] = { remote_host: 'https://ollama.com:443' };
  expect(await fetchLabel()).toBe('ollama.com');
});
