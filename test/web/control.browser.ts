// Stopping, going back and health, as on-call meets them.
import type { Page } from 'playwright-core';
import { expect, it } from 'vitest';
import { certificate } from '../azure/tls-server.ts';
import { AUTO_PROVISIONING, NEW_IMAGE } from '../support/azure.ts';
import { EVERYWHERE } from '../support/history.ts';
import { IMAGE, patch, PROXY, Rig, type RigCluster, sat, sun, toVersion, USER } from '../support/rig.ts';
import { button, confirm, headingOf, many, order, panel, serve, textOf, verbsOf, visitor } from './visit.ts';

const visit = visitor();
const SICK = {
  workloads: [{ name: 'checkout', replicas: 3, nodes: ['user-0', 'user-1', 'user-2'], readyAfterMinutes: 1440 }],
};
const proxied = (...noProxy: string[]) => ({
  properties: { httpProxyConfig: { httpProxy: 'http://proxy.example:3128/', noProxy } },
});

const dialogOf = (page: Page) => textOf(page.getByRole('dialog'));
const outcomeOf = (page: Page) => textOf(panel(page, 'What your command did'));
const member = async (rig: Rig, name: string, id = 'r') =>
  (await rig.list()).changes.find((change) => change.id === id && change.cluster === name)!;

async function rollout(dev: RigCluster, wave: object = {}, action: object = PROXY) {
  const rig = await Rig.start({
    start: sun('00:50'),
    clusters: [{ name: 'dev', ...dev }, { name: 'prod' }],
    settings: { waves: [{ name: 'dev', selector: { names: ['dev'] }, ...wave }] },
  });
  await rig.submit('r', action, EVERYWHERE);
  await rig.until(sun('02:00'));
  return rig;
}

it('shows an unhealthy canary on the overview, its wave and itself, and accepts it for the rollout', async () => {
  const rig = await rollout(SICK);
  const page = await visit(await serve(rig));
  const sick = /Unhealthysince Sun 10 Jan 01:46.*default\/checkout has 3 pods not Ready/;
  await expect.poll(textOf(panel(page, 'Health'))).toContain('1 unhealthy');
  await expect.poll(textOf(panel(page, 'Needs a person'))).toMatch(sick);
  await panel(page, 'Needs a person').getByRole('link', { name: 'r', exact: true }).first().click();
  await expect.poll(textOf(panel(page, 'Health'))).toMatch(sick);
  await expect.poll(verbsOf(page)).toEqual(['Accept a risk', 'Undo']);
  expect(await textOf(panel(page, 'What it sets').locator('.diff > span'))()).toBe('"localhost"\n"vault.example"');

  await page.getByRole('link', { name: 'its rollout' }).click();
  await expect.poll(textOf(panel(page, 'Waves'))).toMatch(/1 succeeded1 unhealthydev: default\/checkout/);
  await expect.poll(textOf(panel(page, 'Members'))).toMatch(sick);
  await button(page, 'Accept a risk').click();
  await expect.poll(dialogOf(page)).toContain('dev: default/checkout has 3 pods not Ready');
  await confirm(page, 'Accept a risk');
  await expect.poll(outcomeOf(page)).toContain('Accepted Unhealthy for r on dev');
  await rig.until(sun('02:05'));
  expect((await member(rig, 'prod')).state).toBe('running');
});

it('undoes a rollout now, after its dry run, and links the two both ways', async () => {
  const rig = await rollout(proxied('localhost'), { soakHours: 24 });
  const page = await visit(`${await serve(rig)}/?change=r`);
  await button(page, 'Undo').click();
  await expect
    .poll(dialogOf(page))
    .toMatch(
      /would stop the change on prod.*would put back on dev: properties.httpProxyConfig.noProxy = \["localhost"]/,
    );
  expect((await member(rig, 'prod')).state).toBe('held');
  await page.getByRole('checkbox', { name: /^Now/ }).check();
  await confirm(page, 'Undo');
  await expect
    .poll(outcomeOf(page))
    .toMatch(/Cancelled r on prod.*Submitted undo-r, for dev.*undo-r starts now on dev/);
  await expect.poll(verbsOf(page)).toEqual([]);
  expect((await member(rig, 'dev', 'undo-r')).breakGlass).toMatchObject({ by: 'ada' });

  await page.getByRole('link', { name: 'undo-r' }).click();
  await page.getByText('This undoes').waitFor();
  await panel(page, 'Members').getByRole('link', { name: 'dev' }).click();
  await expect.poll(textOf(panel(page, 'What it sets'))).toContain('"localhost"');
  await page.locator('.banner').getByRole('link', { name: 'r', exact: true }).click();
  await expect.poll(textOf(panel(page, 'History').locator('ins'))).toBe('"vault.example"');
});

it('does not undo without a dry run', async () => {
  const rig = await rollout({}, { soakHours: 24 });
  const page = await visit(`${await serve(rig)}/?change=r&cluster=dev`, {
    provokes: [503],
    before: (each) => each.route(/undo$/, (route) => route.fulfill({ status: 503 })),
  });
  await button(page, 'Undo').click();
  await expect.poll(dialogOf(page)).toContain('The dry run failed');
  expect(await button(page.getByRole('dialog'), 'Undo').isDisabled()).toBe(true);
});

it('promotes from a member that waits for it, and says what break-glass lifts there and on the whole', async () => {
  const rig = await rollout({}, { soakHours: 24, promote: 'manual' });
  const page = await visit(`${await serve(rig)}/?change=r`);
  await expect.poll(textOf(panel(page, 'Waves'))).toMatch(/1 healthySoaks until Mon 11 Jan.*until it is promoted/);
  await expect.poll(verbsOf(page)).toEqual(['Promote', 'Break glass', 'Suspend', 'Undo', 'Cancel']);
  await button(page, 'Break glass').click();
  await expect.poll(dialogOf(page)).toContain('The waves keep their order');
  // Nothing forces a patch.
  expect(await page.getByRole('checkbox').count()).toBe(0);
  await confirm(page, 'Go back');
  await panel(page, 'Members').getByRole('link', { name: 'prod' }).click();
  await panel(page, 'Why it is held').waitFor();
  await button(page, 'Break glass').click();
  await expect.poll(dialogOf(page)).toContain('goes out of turn');
  await confirm(page, 'Go back');

  await order(page, 'Promote');
  await expect.poll(outcomeOf(page)).toMatch(/Promoted wave dev of r.*r starts now on prod/);
  await expect.poll(verbsOf(page)).not.toContain('Promote');
  await rig.until(sun('02:05'));
  expect((await member(rig, 'prod')).state).toBe('running');
});

it('suspends, resumes and aborts a running change, and shows the image that it left', async () => {
  const rig = await Rig.start({ start: sun('00:50') });
  await rig.submit('a', IMAGE, USER);
  const page = await visit(`${await serve(rig)}/?change=a`);
  const images = /agentPools.user.properties.nodeImageVersion"AKSUbuntu.+""AKSUbuntu.+"/;
  await expect.poll(textOf(panel(page, 'What it sets'))).toMatch(images);
  await rig.until(sun('01:06'));
  await page.reload();
  await expect.poll(textOf(panel(page, 'History'))).toMatch(images);

  await order(page, 'Suspend');
  await expect.poll(outcomeOf(page)).toMatch(/Suspended a on prod.*Still runs.*runs to its end/);
  await page.locator('.banner').getByText('Suspended by ada.').waitFor();
  await order(page, 'Resume');
  await expect.poll(outcomeOf(page)).toContain('Resumed a on prod');
  await button(page, 'Cancel').click();
  await page.getByRole('checkbox', { name: /^Abort/ }).check();
  await confirm(page, 'Cancel the change');
  await expect.poll(outcomeOf(page)).toContain('AKS is being asked to abort');
  await rig.until(sun('01:15'));
  await page.reload();
  await expect.poll(headingOf(page)).toMatch(/^aCancelled/);
  await expect.poll(verbsOf(page)).toContain('Retry');
});

it('offers a rollout the commands that only members beyond its first page can take', async () => {
  const rig = await Rig.start({
    clusters: [
      ...many(101),
      { name: 'x', ...proxied('localhost', 'own.example') },
      { name: 'y' },
      { name: 'z', policy: 'Allow' },
    ],
  });
  await rig.submit('r', PROXY, EVERYWHERE);
  // So many first passes are spread over some minutes.
  await rig.until(sat('23:20'));
  await rig.order('suspend', 'r', { cluster: 'y' });
  await rig.order('break-glass', 'r', { cluster: 'z', reason: 'Early', until: Date.parse(sun('00:30')) });
  const page = await visit(`${await serve(rig)}/?change=r`);
  await button(page, 'Accept a risk').click();
  expect(
    await panel(page, 'Members')
      .getByRole('link', { name: /^[xyz]$/ })
      .count(),
  ).toBe(0);
  await expect.poll(dialogOf(page)).toMatch(/List replaced.*x: .*own.example/);
  await confirm(page, 'Accept a risk');
  await expect.poll(outcomeOf(page)).toContain('Accepted ListReplaced for r on x');

  await order(page, 'Resume');
  await rig.until(sat('23:30'));
  expect((await member(rig, 'y')).suspension).toBeNull();
  await order(page, 'Suspend');
  await page.getByText('The rollout is suspended.').waitFor();
  await expect.poll(verbsOf(page)).not.toContain('Suspend');
  await button(page, 'Cancel').click();
  await page.getByRole('checkbox', { name: /^Abort/ }).check();
  await confirm(page, 'Cancel the rollout');
  await expect.poll(outcomeOf(page)).toContain('z: AKS is being asked to abort');
});

it('resumes one member of a suspended rollout, and no other', async () => {
  const rig = await Rig.start({ clusters: many(2) });
  await rig.submit('r', PROXY, EVERYWHERE);
  await rig.order('suspend', 'r');
  const page = await visit(`${await serve(rig)}/?change=r&cluster=c001`);
  await order(page, 'Resume');
  await rig.until(sun('01:01'));
  expect((await rig.list()).changes.map(({ state }) => state)).toEqual(['held', 'running']);
});

it('shows certificates by subject and expiry, before the release and in its history', async () => {
  const trusting = (name: string) => ({
    securityProfile: { customCATrustCertificates: [Buffer.from(certificate(name).cert).toString('base64')] },
  });
  const rig = await Rig.start({ clusters: [{ properties: trusting('Old root') }] });
  await rig.submit('a', patch(trusting('New root')));
  const page = await visit(`${await serve(rig)}/?change=a`);
  const swap = '"CN=Old root, until 9999-12-31"\n"CN=New root, until 9999-12-31"';
  await expect.poll(textOf(panel(page, 'What it sets').locator('del, ins'))).toBe(swap);
  await rig.until(sun('01:01'));
  await page.reload();
  await expect.poll(textOf(panel(page, 'History').locator('del, ins'))).toBe(swap);
});

it('commits a blue-green change in its soak only when told that it is early', async () => {
  const rig = await Rig.start({ start: sun('00:55') });
  await rig.submit('a', { kind: 'blueGreen', greenPool: 'green', batchSize: 3, soakMinutes: 600 }, USER);
  await rig.until(sun('01:30'));
  const page = await visit(`${await serve(rig)}/?change=a`, { provokes: [409] });
  await button(page, 'Commit').click();
  await button(page.getByRole('dialog'), 'Commit').click();
  await expect.poll(dialogOf(page)).toContain('a has not been validated: it soaks until');
  await page.getByRole('checkbox', { name: /^Commit early/ }).check();
  await confirm(page, 'Commit');
  await rig.until(sun('01:50'));
  expect(await rig.standing('a')).toBe('succeeded');
});

it('offers to force an upgrade, and says that cancelling it once it waits does not stop Karpenter', async () => {
  const rig = await Rig.start({
    start: sun('00:55'),
    aks: { minutes: { controlPlane: 1 } },
    clusters: [{ properties: AUTO_PROVISIONING, pools: [], autoProvisionedNodes: 3 }],
  });
  await rig.submit('a', toVersion('1.32.1'));
  const page = await visit(`${await serve(rig)}/?change=a`);
  await button(page, 'Break glass').click();
  await page.getByRole('checkbox', { name: /^Force/ }).waitFor();
  // Naming the cluster would lift its health too, against the dialog's word.
  await page.getByLabel('Reason').fill('It cannot wait');
  const [sent] = await Promise.all([page.waitForRequest(/break-glass$/), confirm(page, 'Break glass')]);
  expect(sent.postDataJSON()).not.toHaveProperty('cluster');
  await rig.until(sun('01:03'));
  await page.reload();
  await button(page, 'Cancel').click();
  await expect.poll(dialogOf(page)).toContain('Karpenter still replaces its own');
});

it('links a rollout and the follow-up that brings its canary a newer image, both ways', async () => {
  const rig = await rollout({}, { soakHours: 24 }, IMAGE);
  rig.emulator.apply({ publish: { nodeImage: NEW_IMAGE.replace('.04.', '.11.') } });
  await rig.until(sun('04:00'));
  const page = await visit(`${await serve(rig)}/?change=r`);
  await page
    .locator('.banner')
    .getByRole('link', { name: /^r-image-/ })
    .click();
  await page.locator('.banner').getByRole('link', { name: 'r', exact: true }).click();
  await expect.poll(textOf(page.locator('.banner'))).toMatch(/A newer image came out, which r-image-/);
});
