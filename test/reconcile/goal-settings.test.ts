import { expect, it } from 'vitest';
import { parseSettings } from '../../lib/reconcile/settings.ts';
import { IMAGES, noProxy, VAULT } from '../support/goals.ts';

const waves = [{ name: 'dev', selector: { tags: { env: 'dev' } } }];
const check = (goals: object[]) => () => parseSettings({ goals, waves }, 'settings');
const version = (name: string, kubernetesVersion: unknown, selector = {}) => ({ name, kubernetesVersion, selector });

it.each([
  [[{ name: 'g' }], /just one of.*goal g/],
  [[{ ...IMAGES, ...VAULT }], /just one of.*goal g/],
  [[version('g', 1.3)], /in quotes.*goal g/],
  [[version('g', 'latest-3')], /latest-2.*goal g/],
  [[{ ...IMAGES, everyDay: 1 }], /everyDay.*goal g/],
  [[{ ...IMAGES, name: 'undo-g' }], /must not start with undo/],
  [[IMAGES, { ...IMAGES, name: 'G' }], /goal G: another goal has that name/],
  [[{ name: 'g', patch: { tags: { env: 'prod' } } }], /goal g: it may not change the tag env/],
  [
    [{ name: 'g', patch: { properties: { nodeDisruptionProfile: { nodeDisruptionPolicy: 'Allow' } } } }],
    /goal g: .*nodeDisruptionProfile/,
  ],
  [
    [{ name: 'g', patch: { properties: { kubernetesVersion: '1.33' } } }],
    /goal g: give the version as kubernetesVersion/,
  ],
  [[{ name: 'g', add: { properties: { httpProxyConfig: { noProxy: 'a' } } } }], /goal g: .*noProxy/],
  [[version('a', '1.33'), version('b', '1.34', { names: ['prod'] })], /goal b: it contradicts the goal a/],
  [[VAULT, { name: 'h', remove: VAULT.add }], /goal h: it contradicts the goal g/],
  [[VAULT, { name: 'h', patch: noProxy('other') }], /goal h: it contradicts the goal g/],
])('refuses %j', (goals, message) => {
  expect(check(goals)).toThrow(message);
});

it.each([
  [[version('a', '1.33', { names: ['old'] }), version('b', '1.34', { except: { names: ['old'] } })]],
  [[VAULT, { name: 'h', add: noProxy('other') }, { ...IMAGES, name: 'i' }]],
])('takes %j', (goals) => {
  expect(check(goals)).not.toThrow();
});
