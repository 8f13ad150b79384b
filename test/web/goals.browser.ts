import { expect, it } from 'vitest';
import { fleetWith, goalOf, IMAGES, jan } from '../support/goals.ts';
import { sun } from '../support/rig.ts';
import { ADA, button, confirm, field, panel, serve, textOf, visitor } from './visit.ts';

const visit = visitor();

it('shows who is behind a goal and until when, and suspends and resumes it', async () => {
  const rig = await fleetWith([IMAGES], { soakHours: 20 });
  await rig.until(sun('06:00'));
  const page = await visit(`${await serve(rig)}/?view=goals`);
  await expect.poll(textOf(panel(page, 'g'))).toMatch(/1 of 2 clusters.*g-1.*prod.*Mon 11 Jan 05:00/);

  await button(page, 'Suspend g').click();
  await field(page, 'Reason (optional)').fill('<b>sale</b>');
  await confirm(page, 'Suspend');
  await expect.poll(textOf(panel(page, 'g'))).toContain('Suspended by ada. <b>sale</b>');
  await button(page, 'Resume g').click();
  await confirm(page, 'Resume');
  expect((await goalOf(rig)).suspension).toBeNull();
});

it("gives a reader an earlier day's standing and its export, and no command", async () => {
  const rig = await fleetWith([IMAGES], { soakHours: 20 });
  await rig.until(jan(11, '06:00'));
  const page = await visit(`${await serve(rig, () => ({ ...ADA, roles: ['reader'] }))}/?view=goals`);
  await expect.poll(textOf(panel(page, 'g'))).toContain('2 of 2 clusters');
  expect(await panel(page, 'g').getByRole('button').count()).toBe(0);
  await field(page, 'On the day').fill('2027-01-10');
  await expect.poll(textOf(panel(page, 'g'))).toContain('1 of 2 clusters');
  expect(await page.getByRole('link', { name: 'Export' }).getAttribute('href')).toContain('goals.csv?on=2027-01-10');
});
