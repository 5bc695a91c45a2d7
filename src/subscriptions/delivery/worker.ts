import { setImmediate } from "node:timers/promises";
import { pause } from "../../base/pause.js";
import { Turns } from "../../base/turns.js";
import { releaseTopic } from "../../log/datasets.js";
import type { ChannelName } from "../../store/schema/delivery.js";
import { Signals } from "../../store/signals.js";
import { attempt, type InTurn } from "./attempt.js";
import type { Post } from "./channel.js";
import { claimDue, QUEUE_TOPIC, tidyQueue } from "./queue.js";
import { wakeSubscribers } from "./wake.js";

/** Attempts under way, past which no more are claimed. One that hangs costs a socket, and nothing else. */
const AT_ONCE: Record<ChannelName, number> = { email: 4, webhook: 1000, inbox: 1000, websub: 1000 };
const CLAIMED_TOGETHER = 10;
const LOOK_IN_MS = 2500;
/** Releases that follow each other closely are looked at together. */
const GATHER_MS = 200;
const GIVE_WAY_MS = 3000;
const TIDY_MS = 600_000;
const WORK = "work";

/** Delivers until the service stops. Any number of servers may do so at once. */
export async function runDelivery(post: Post): Promise<void> {
  const { store, stopping, report } = post;
  const local = new Signals();
  const turns = new Turns();
  const underWay = new Map<number, { channel: ChannelName; done: Promise<void> }>();
  let lastRelease = -Infinity;
  // Delivery uses one connection at a time, and lets requests in between: the embedded database has only this thread.
  const inTurn: InTurn = (work) => turns.take("database", () => setImmediate().then(work));

  function channelsWithRoom(): ChannelName[] {
    const room = { ...AT_ONCE, email: post.mailer ? AT_ONCE.email : 0 };
    for (const { channel } of underWay.values()) room[channel]--;
    return (Object.keys(room) as ChannelName[]).filter((channel) => room[channel] > 0);
  }

  async function startDue(): Promise<void> {
    const claimed = await inTurn(() =>
      claimDue(post, { channels: channelsWithRoom(), besides: [...underWay.keys()], most: CLAIMED_TOGETHER }),
    );
    for (const subscription of claimed) {
      const done = attempt(post, subscription, inTurn)
        .catch(report)
        .then(() => {
          underWay.delete(subscription.id);
          return local.send(WORK);
        });
      underWay.set(subscription.id, { channel: subscription.channel, done });
    }
    if (claimed.length < CLAIMED_TOGETHER) return;
    await giveWayToPublishers();
    await local.send(WORK);
  }

  /** During a run of releases, a backlog is worked off slowly. One message will then cover many of them. */
  async function giveWayToPublishers(): Promise<void> {
    const end = performance.now() + GIVE_WAY_MS;
    while (performance.now() < Math.min(end, lastRelease + GATHER_MS)) await pause(GATHER_MS / 4);
  }

  async function wake(): Promise<void> {
    await inTurn(() => wakeSubscribers(post));
    await local.send(WORK);
    await pause(GATHER_MS, stopping);
  }

  const repeat = async (occasions: AsyncIterable<void>, work: () => Promise<void>): Promise<void> => {
    for await (const _ of occasions) await work().catch(report);
  };
  await Promise.all([
    repeat(local.watch([WORK], stopping), startDue),
    repeat(store.signals.watch([QUEUE_TOPIC], stopping), () => local.send(WORK)),
    repeat(store.signals.watch([releaseTopic()], stopping, LOOK_IN_MS), wake),
    repeat(store.signals.watch([releaseTopic()], stopping), async () => void (lastRelease = performance.now())),
    repeat(store.signals.watch([], stopping, TIDY_MS), () => tidyQueue(post)),
  ]);
  await Promise.all(Array.from(underWay.values(), ({ done }) => done));
}
