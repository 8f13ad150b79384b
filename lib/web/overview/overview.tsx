import type { VNode } from 'preact';
import type { FreezesView } from '../../api/views/freezes.ts';
import type { OverviewView } from '../../api/routes/overview.ts';
import { api } from '../client.ts';
import { HealthCounts } from '../parts/health.tsx';
import { Banner, Empty, Heading, Loaded, Panel, Unread } from '../parts/panel.tsx';
import { ChangeLink, ClusterLink, Progress, When, WholeWords } from '../parts/text.tsx';
import { href } from '../route.ts';
import { usePoll } from '../poll.ts';
import { capitalised, counted, figure, selectorText } from '../words.ts';
import { FleetHealth } from './fleet-health.tsx';
import { Lately } from './lately.tsx';
import { More, Reasons } from './reasons.tsx';

export function OverviewPage(): VNode {
  // A fresh overview of a large fleet takes seconds, so the one stored with the last snapshot is shown meanwhile.
  const kept = usePoll<OverviewView>(api('overview'), 'once');
  const fresh = usePoll<OverviewView>((kept.data ?? kept.failure) && api('overview', { fresh: 'true' }), 60);
  const data = fresh.data ?? kept.data;
  const note = data && (
    <>
      {counted(data.clusters, 'cluster')}, summed up <When at={data.asOf} show="relative" isPast />
      {!fresh.data && !fresh.failure && '. Refreshing…'}
    </>
  );
  return (
    <>
      <Heading title="Overview" note={note} />
      <ActiveFreezes />
      <Loaded from={{ data, failure: fresh.failure }}>{(overview) => <Fleet overview={overview} />}</Loaded>
    </>
  );
}

function Fleet({ overview }: { overview: OverviewView }): VNode {
  const { needsPerson, held, running, next, clusters, health } = overview;
  return (
    <>
      {clusters === 0 && (
        <Banner tone="warn">
          <strong>No cluster is enrolled yet.</strong> They appear after the first snapshot. If none does, check{' '}
          <code>fleet.subscriptions</code> and <code>fleet.tags</code> in the settings.
        </Banner>
      )}
      {overview.goals?.map(
        ({ name, needsPerson: stuck, suspended }) =>
          (stuck > 0 || suspended) && (
            <Banner key={name} tone="warn">
              The goal <a href={href({ view: 'goals' })}>{name}</a>{' '}
              {suspended ? 'is suspended' : `needs a person for ${counted(stuck, 'cluster')}`}.
            </Banner>
          ),
      )}
      <Figures overview={overview} />
      <div class="columns">
        <div class="stack">
          <Panel title="Needs a person" tone={needsPerson.length > 0 ? 'warn' : undefined}>
            {needsPerson.length > 0 ? <Reasons of={needsPerson} /> : <Empty>Nothing needs you.</Empty>}
          </Panel>
          <Panel title="Held, and why">
            {held.length > 0 ? (
              <Reasons of={held} />
            ) : (
              <Empty>
                No change is waiting for its time. <a href={href({ view: 'submit' })}>Submit a change</a>
              </Empty>
            )}
          </Panel>
          <FleetHealth overview={overview} />
        </div>
        <div class="stack">
          {health && Object.values(health).some((count) => count > 0) && (
            <Panel title="Health" aside="After recent changes">
              <div class="padded">
                <HealthCounts of={health} />
              </div>
            </Panel>
          )}
          <Briefs title="Running" sample={running} state="running" none="Nothing is running." />
          <Briefs title="Next" sample={next} state="held" none="Nothing is planned." />
          <Lately />
        </div>
      </div>
    </>
  );
}

function Figures({ overview: { changes, nodes } }: { overview: OverviewView }): VNode {
  return (
    <ul class="figures">
      {(['held', 'running', 'waiting'] as const).map((state) => (
        <li key={state}>
          <a href={href({ view: 'changes', state })}>
            <b>{figure(changes[state])}</b> {state}
          </a>
        </li>
      ))}
      {(['paused', 'quarantined'] as const).map((kind) => (
        <li key={kind}>
          <a href="#fleet">
            <b>{figure(nodes[kind])}</b> {kind} {nodes[kind] === 1 ? 'node' : 'nodes'}
          </a>
        </li>
      ))}
    </ul>
  );
}

function Briefs({
  title,
  sample,
  state,
  none,
}: {
  title: string;
  sample: OverviewView['next'];
  state: string;
  none: string;
}): VNode {
  return (
    <Panel title={title} count={sample.count}>
      {sample.count === 0 && <Empty>{none}</Empty>}
      <ul class="list">
        {sample.items.map((brief) => (
          <li key={`${brief.id} ${brief.clusterId}`}>
            <div class="row spread">
              <span>
                <ChangeLink {...brief} /> on <ClusterLink {...brief} />
              </span>
              {brief.state === 'held' && brief.expectedAt && <When at={brief.expectedAt} show="date" />}
            </div>
            {brief.step && <small>{capitalised(brief.step)}</small>}
            {brief.state === 'running' && brief.progress && <Progress of={brief.progress} />}
          </li>
        ))}
      </ul>
      <More sample={sample} state={state} />
    </Panel>
  );
}

function ActiveFreezes(): VNode {
  const { data: { freezes = [] } = {}, failure } = usePoll<FreezesView>(api('freezes'), 60);
  return (
    <>
      <Unread failure={failure}>The freezes could not be read, so one may be on that is not shown.</Unread>
      {freezes.map(
        ({ name, active, until, selector, clusters, reason }) =>
          active && (
            <Banner key={name} tone={clusters > 0 ? 'info' : 'warn'} icon={clusters > 0 ? 'snow' : 'alert'}>
              <a class="name" href={href({ view: 'freezes' })}>
                {name}
              </a>{' '}
              {clusters > 0 ? `freezes ${counted(clusters, 'cluster')}` : 'covers nothing'}{' '}
              <WholeWords text={`(${selectorText(selector)})`} /> until <When at={until} />.{reason && ` ${reason}`}
            </Banner>
          ),
      )}
    </>
  );
}
