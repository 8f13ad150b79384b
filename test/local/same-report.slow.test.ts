// `simulate` and `simulate --azurite` must tell the same story.
import { globSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { startAzurite } from '../../lib/local/azurite.ts';
import { loadScenario, type Scenario } from '../../lib/local/scenario.ts';
import { HOUR } from '../../lib/model/base/time.ts';
import { EXAMPLES, play, readNight } from './played.ts';
import { imageRequest, sunday } from './scenarios.ts';

async function playBothWays(scenario: Scenario) {
  const storage = startAzurite();
  onTestFinished(async () => (await storage).stop());
  return { quick: await play(scenario), long: await play(scenario, { storage, skips: false }) };
}

// The first is a pipeline's definition. The others have no events or end: they are for `dev`.
const scenarios = globSync('**/*.{yaml,yml}', {
  cwd: EXAMPLES,
  exclude: ['pipeline/tidegate.yml', 'fleet.yaml', 'clients/scenario.yaml'],
});

it.each(scenarios)('for examples/%s', { timeout: 180_000 }, async (path) => {
  const scenario = await loadScenario(join(EXAMPLES, path));
  // With no end it would play for ever.
  expect(scenario.end).toBeDefined();
  // Days take too long on Azurite. `skipping.slow.test.ts` plays them in memory.
  const end = Math.min(scenario.end!, scenario.start! + (scenario.settings.goals.length > 0 ? 18 : 9) * HOUR);
  const { quick, long } = await playBothWays({ ...scenario, end });
  expect(quick.timeline).not.toEqual([]);
  expect(quick).toEqual(long);
});

it('for examples/fleet.yaml, given requests with no id, bad ones and repeated ones', async () => {
  const { id: _, ...unnamed } = imageRequest('', { target: { selector: {} } });
  const messages = [unnamed, 'hello', 'hello', imageRequest('lost'), imageRequest('lost')];
  const { start, events } = await readNight({ events: messages.map((submit) => ({ at: sunday('00:58'), submit })) });
  const fleet = await loadScenario(join(EXAMPLES, 'fleet.yaml'));
  const { quick, long } = await playBothWays({ ...fleet, start, events, end: Date.parse(sunday('01:10')) });
  expect(quick.views.end?.rejections).not.toEqual([]);
  expect(quick).toEqual(long);
});
